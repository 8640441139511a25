import hashlib

import numpy as np
import pandas as pd
import pytest

from tests.cohort.builders import FEATURES, lesion_table, load_frame, noise_table, says

RANDOM = np.random.default_rng(1)
LONG_NUMBERS = RANDOM.choice(9 * 10**6, 200, replace=False) + 10**6
SHUFFLED = RANDOM.permutation(200) + 300


def name(number):
    return f"Family{chr(97 + number % 26)}{chr(97 + number // 26)}, Given"


def patients_found(cohort):
    return list(pd.factorize(np.array(cohort.patients))[0])


@pytest.mark.parametrize("spread", [0.6, 20], ids=["alike", "unlike"])
@pytest.mark.parametrize(
    ("header", "spell"),
    [
        ("MRN", LONG_NUMBERS.__getitem__),
        ("unique_pt_id", SHUFFLED.__getitem__),
        ("Patientennummer", SHUFFLED.__getitem__),
        ("Nº historia clínica", SHUFFLED.__getitem__),
        ("患者番号", SHUFFLED.__getitem__),
        ("Nachname", name),
        ("Tunnus", LONG_NUMBERS.__getitem__),
        ("Tunnus", lambda number: hashlib.md5(bytes([number])).hexdigest()),
    ],
)
def test_a_column_of_patients_is_found_by_its_header_or_its_form(tmp_path, header, spell, spread):
    table, owner = lesion_table(spread=spread)
    cohort = load_frame(tmp_path, table.assign(**{header: list(map(spell, owner))}), predictors="all")
    assert patients_found(cohort) == list(owner)
    assert list(cohort.predictors) == FEATURES


@pytest.mark.parametrize("spell", [SHUFFLED.__getitem__, name, lambda n: f"19{50 + n}-03-25"])
def test_any_other_column_of_patients_is_found_by_the_likeness_of_its_rows(tmp_path, spell):
    table, owner = lesion_table()
    order = np.random.default_rng(0).permutation(len(table))
    cohort = load_frame(tmp_path, table.assign(Tunnus=list(map(spell, owner))).iloc[order], predictors="all")
    assert patients_found(cohort) == list(pd.factorize(owner[order])[0])
    assert list(cohort.predictors) == FEATURES


@pytest.mark.parametrize(
    "spelling",
    [
        "P{p:02}_L{n}",
        "{p}-{n}",
        "GK.{p}_{n}_LtFrontal",
        "P{p}{letter}",
        "L{n}_P{p:03}",
        "{p}{latin}",
        "P{p}{circled}",
        "M{p}met{n}",
        "A-{p} lesion {n}",
    ],
)
def test_the_patient_is_found_within_the_id(tmp_path, spelling):
    table, owner = lesion_table(spread=2)
    counts = pd.Series(owner).groupby(owner).cumcount()
    ids = [
        spelling.format(
            p=p, n=n + 1, letter="abcd"[n], latin=["", "bis", "ter", "quater"][n], circled="①②③④"[n]
        )
        for p, n in zip(owner, counts, strict=True)
    ]
    assert patients_found(load_frame(tmp_path, table.assign(id=ids))) == list(owner)


@pytest.mark.parametrize(
    "spell",
    [
        lambda n: f"{n % 20:02}-{n // 20 + 1:03}",
        lambda n: f"{2000 + n % 20}-{n // 20 + 1}",
        lambda n: f"C{n % 20:02}_P{n // 20 + 1:02}",
        lambda n: f"{n % 20 + 1200}-{n // 20 + 1}",
        lambda n: f"{n % 70 + 100}/{n // 70 + 18}",
        lambda n: f"Site{n % 4}_{n // 4}",
        lambda n: f"TCGA-HT-A{n % 9}R{n // 9}",
        lambda n: hashlib.md5(bytes([n])).hexdigest()[:8],
    ],
)
def test_ids_that_count_the_patients_of_a_site_or_a_year_link_nobody(tmp_path, spell):
    cohort = load_frame(tmp_path, noise_table().assign(id=list(map(spell, range(100)))))
    assert len(set(cohort.patients)) == 100


@pytest.mark.parametrize("seed", range(10))
def test_ordinary_columns_link_nobody(tmp_path, seed):
    random = np.random.default_rng(seed)
    days = pd.Timestamp("2015-01-01") + pd.to_timedelta(random.integers(0, 60, 100) * 7, "D")
    table = noise_table(seed=seed).assign(
        Alter=random.integers(30, 85, 100),
        Peak=lambda table: (3 * table[FEATURES].sum(axis=1)).round(),
        TNM=[f"T{t}N{n}M{m}" for t, n, m in random.integers(0, 4, (100, 3))],
        Place=[f"region {chr(97 + n)}" for n in random.integers(0, 26, 100)],
        treatment_date=days,
        **{"Hospital No": random.integers(1, 4, 100)},
    )
    cohort = load_frame(tmp_path, table.sort_values("Alter"))
    assert len(set(cohort.patients)) == 100


def test_a_placeholder_for_a_missing_number_links_nobody(tmp_path):
    numbers = np.where(np.arange(100) < 8, 0, LONG_NUMBERS[:100])
    assert len(set(load_frame(tmp_path, noise_table().assign(MRN=numbers)).patients)) == 100


def test_one_hospital_number_under_two_ids_is_one_patient(tmp_path):
    numbers = LONG_NUMBERS[[*range(99), 5]]
    cohort = load_frame(tmp_path, noise_table().assign(**{"Hospital No": numbers}))
    assert cohort.rows["group"]["S099"] == "S005" and says(cohort, "same 'Hospital No'")


@pytest.mark.parametrize("copies", [1, 50])
def test_a_patient_entered_twice_counts_once(tmp_path, copies):
    table = noise_table(50)
    again = table.head(copies).assign(id=lambda table: "T" + table["id"].str[1:])
    cohort = load_frame(tmp_path, pd.concat([again, table]))
    assert list(cohort.rows["outcome"].dropna().index) == list(table["id"])
    assert says(cohort, "T000 with S000")


@pytest.mark.parametrize(
    "alter",
    [
        lambda rows: rows.round(2),
        lambda rows: rows.assign(**{FEATURES[0]: rows[FEATURES[0]] + 3}),
        lambda rows: rows.assign(**{FEATURES[1]: np.nan}),
        lambda rows: rows.assign(y=1 - rows["y"]),
    ],
    ids=["rounded", "a slip", "a gap", "another outcome"],
)
def test_all_but_equal_rows_stay_together(tmp_path, alter):
    table = noise_table(80)
    cohort = load_frame(tmp_path, pd.concat([table, alter(table.head(3)).assign(id=["T7", "T8", "T9"])]))
    assert cohort.rows["group"].tolist()[80:] == ["S000", "S001", "S002"]
    assert cohort.rows["outcome"].count() == 83


def test_the_search_can_be_turned_off(tmp_path):
    table, owner = lesion_table()
    cohort = load_frame(tmp_path, table.assign(MRN=LONG_NUMBERS[owner]), find_patients=False)
    assert len(set(cohort.patients)) == len(table)


def test_lesion_numbers_within_plain_numbers_are_found_by_likeness(tmp_path):
    table, owner = lesion_table()
    ids = 10100 + 100 * owner + pd.Series(owner).groupby(owner).cumcount()
    assert patients_found(load_frame(tmp_path, table.assign(id=ids))) == list(owner)


def test_lesions_are_found_by_age_and_sex_where_nothing_names_the_patient(tmp_path):
    table, owner = lesion_table()
    cohort = load_frame(
        tmp_path, table.assign(age=30 + SHUFFLED[owner] % 50, sex=np.array(["F", "M"])[owner % 2])
    )
    assert patients_found(cohort) == list(owner) and "age" in cohort.predictors


def test_strangers_who_share_a_surname_a_code_or_a_number_stay_apart(tmp_path):
    random = np.random.default_rng(0)
    table = noise_table().assign(age=random.integers(20, 90, 100), sex=random.choice(["F", "M"], 100))
    for shared in (
        {"Surname": [f"Family{chr(97 + n)}" for n in random.integers(0, 26, 100)]},
        {"Patient code": random.choice(["C70", "C71", "D32"], 100)},
        {"id": np.arange(100) % 50, "Hospital": ["North"] * 50 + ["South"] * 50},
    ):
        assert len(set(load_frame(tmp_path, table.assign(**shared)).patients)) == 100


@pytest.mark.parametrize("mark", ['"', "idem", "〃", ""])
def test_a_ditto_mark_or_a_gap_beside_a_lesion_repeats_the_id(tmp_path, mark):
    table, owner = lesion_table(spread=20)
    lesion = pd.Series(owner).groupby(owner).cumcount() + 1
    ids = [f"P{patient}" if number == 1 else mark for patient, number in zip(owner, lesion, strict=True)]
    assert patients_found(load_frame(tmp_path, table.assign(id=ids, lesion=lesion))) == list(owner)


@pytest.mark.parametrize("spell", [lambda n: f"GK.{SHUFFLED[n]}", lambda n: n + 1])
def test_codes_are_patients_if_their_rows_are_somewhat_alike_and_else_surgeons_or_batches(tmp_path, spell):
    table, owner = lesion_table(spread=2)
    codes = list(map(spell, owner))
    assert patients_found(load_frame(tmp_path, table.assign(Tunnus=codes))) == list(owner)
    strangers = noise_table(len(table)).assign(Tunnus=codes)
    assert len(set(load_frame(tmp_path, strangers).patients)) == len(table)
    assert patients_found(load_frame(tmp_path, strangers.assign(age=30 + SHUFFLED[owner] % 50))) == list(
        owner
    )


def test_a_second_entry_with_several_gaps_is_found(tmp_path):
    table = noise_table(80).join(noise_table(80, 1)[FEATURES].add_prefix("rim_"))
    again = table.head(3).assign(id=["T7", "T8", "T9"]).drop(columns=FEATURES[:4])
    assert load_frame(tmp_path, pd.concat([table, again])).rows["group"].tolist()[80:] == [
        "S000",
        "S001",
        "S002",
    ]


def test_a_yes_no_column_is_not_the_id_whatever_it_is_called(tmp_path):
    table = noise_table().drop(columns="id").assign(Case=[0, 1] * 50)
    assert len(set(load_frame(tmp_path, table).patients)) == 100
