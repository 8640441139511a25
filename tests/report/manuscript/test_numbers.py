"""Each number in a manuscript's text is traced to the record.

The phrases that may hold numbers are worked out here from the study's files. Once those are struck from the
text, no digit may be left. The equation and its example are traced in test_equation.py.
"""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from statsmodels.duration.survfunc import CumIncidenceRight, SurvfuncRight

import radnest
from radnest.examples.studies import use_example
from radnest.study.sharing.external import validate_externally
from tests.report import studies
from tests.report.studies import page, plain
from tests.studies import opened

pytestmark = pytest.mark.slow
SECTIONS = ("Abstract", "Key points", "Introduction", "Methods", "Results", "Discussion")
NO_FIGURES = re.compile(
    r"(Table|Figure) S?\d+|“[^”]*”|[A-Z][A-Za-z]+ (19|20)\d\d|Riley, part I, 2019|95%|3D|ICC\(2,1\)|T1C?|[²³]"
    r"|L = .*|For example, .*? a prediction of .*?(?=Table)"
    r"|The clinical ones were: .*?\. |1 / \(1 \+ exp|1 − exp|radnest \d\S+"
)


def two(value):
    return f"{value:z.2f}".replace("-", "−")


def three(value):
    return f"{value:#.3g}".replace("-", "−").rstrip(".")


def p_of(value):
    return "p < 0.001" if value < 0.001 else f"p = {value:.{3 if value < 0.1 else 2}f}"


def ways_to_write(row, name):
    value, low, high = (two(row[name + end]) for end in ("", "_low", "_high"))
    return [f"{value} ({ci}{low} to {high})" for ci in ("", "CI ")] + [f"{value}, CI {low} to {high}"]


class Record:
    def __init__(self, folder):
        self.folder = folder
        self.model = radnest.load_model(folder) if (folder / "model.radnest").exists() else None

    def read(self, name):
        paths = [self.folder / f"{name}.csv", self.folder / f"results/{name}.csv"]
        return next((pd.read_csv(path) for path in paths if path.exists()), None)

    def text(self):
        paragraphs = []
        for section in page(self.folder).find(id="manuscript").find_all("section"):
            if section.h2.text in SECTIONS:
                paragraphs += [one.text for one in section.select(":scope > p:not(.author)")]
        text = " ".join(
            plain(NO_FIGURES.sub("", re.sub(r"\[Author:[^\]]*\]", "", one))) for one in paragraphs
        )
        return text.replace("( ", "(")


def of_one_models_measures(row, kind):
    phrases = []
    for lead, name in [
        (f"{kind.measure_name} of ", kind.measure),
        (f"{kind.measure_name} was ", kind.measure),
        (f"{kind.measure_name} ", kind.measure),
        ("sensitivity for was ", "sensitivity"),
        ("specificity ", "specificity"),
        ("months was ", "auc"),
        ("Brier score ", "brier"),
        ("slope ", "calibration_slope"),
        ("intercept ", "calibration_intercept"),
    ]:
        if name in row:
            phrases += [lead.replace("²", "") + words for words in ways_to_write(row, name)]
    if "mae" in row:
        phrases.append(
            f"off by {row.mae:.3g} percentage points on average "
            f"({three(row.mae_low)} to {three(row.mae_high)})"
        )
        phrases.append(f"{row.coverage:.0%} of the outcomes")
    return phrases


def of_the_patients(record):
    cohort, predictions = record.read("cohort"), record.read("predictions")
    left_out = len(cohort) - len(predictions)
    unit = r"(?:patient|case)s?"
    features = (
        record.read("features").set_index("id").drop(columns="data", errors="ignore").loc[predictions.id]
    )
    groups = [radnest.columns.image_group(name) for name in features]
    patterns = [
        rf"(Of|All) {len(cohort)} {unit} in the data",
        rf"{left_out} (was|were) excluded and {len(predictions)} were included|The {left_out} excluded",
        rf"{features.shape[1]} candidate predictors",
        rf"\b{groups.count('radiomics')} radiomic|{groups.count('fractal')} fractal",
        rf"\b{groups.count(None)} clinical",
        rf"missing in {features.isna().any(axis=1).sum()} {unit}",
        r"recorded 2 sites" if record.model.protocol.table.site else "^$",
    ]
    for split, rows in predictions.groupby("split"):
        size = rf"{len(rows)} {unit}"
        name = "test" if split == "test" else "development"
        events = (rows.outcome == 1).sum()
        outcomes = rf"{events} \({events / len(rows):.0%}\) with|{events} with"
        if "value" in rows:
            outcomes = f"with a median outcome of {rows.outcome.median():.3g}".replace("-", "−")
        patterns.append(rf"{name} set had (all )?{size}, ({outcomes})")
        if split == "test":
            patterns.append(rf"test set of {size}|the {len(rows)} patients treated last")
        else:
            patterns.append(rf"(cross-validation in|developed in|predictions for) {size}")
        if "months" in rows:
            patterns += map(re.escape, of_the_follow_up(rows, name, record.model.card.outcome_kind.horizon))
    return patterns


def of_the_follow_up(rows, name, horizon):
    censored, events, competing = np.bincount(rows.outcome, minlength=3)
    followed = SurvfuncRight(rows.months, rows.outcome == 0).quantile(0.5)
    incidence = CumIncidenceRight(rows.months.to_numpy(), rows.outcome.to_numpy())
    risk = incidence.cinc[0][incidence.times <= horizon][-1]
    return [
        f"{name} set there were {events} with , {competing} with first, and {censored} censored, "
        f"and the median follow-up (reverse Kaplan-Meier) was {followed:.0f} months",
        f"risk by {horizon:g} months was {risk:.0%}",
        f"with {(rows.months >= horizon).sum()} still at risk",
    ]


def of_the_models(record):
    kind = record.model.card.outcome_kind
    measure = kind.measure
    performance, small = record.read("performance"), record.read("small_model")
    phrases = []
    for _, row in performance[performance.classifier == "delivered"].iterrows():
        phrases += of_one_models_measures(row, kind)
    baselines = performance[performance.classifier == "baseline"].merge(
        record.read("comparisons"), left_on=["feature_set", "split"], right_on=["against", "split"]
    )
    deciding = record.model.card.validation.deciding.split
    for _, row in pd.concat([baselines, small.assign(against="small")]).iterrows():
        if row.split != deciding:
            continue
        name = "small" if row.against == "small" else f"{row.against}-only"
        had = f"{name} model had {'a C-index' if measure == 'c_index' else 'an ' + kind.measure_name}"
        phrases.append(f"{had} of {ways_to_write(row, measure)[0]}".replace("²", ""))
        interval = f"CI {two(row.difference_low)} to {two(row.difference_high)}"
        phrases.append(f"difference {two(row.difference)}, {interval}; {p_of(row.p)}")
        alone = {"small": "a small", "clinical": "the clinical", "volume": "tumour"}[row.against]
        phrases += [f"{two(row[measure])} for {alone}", f"no lower ({kind.measure_name} {two(row[measure])}"]
    count = len(radnest.load_model(record.folder / "small_model.radnest").predictor.columns)
    used = len(record.model.predictor.columns)
    phrases += [f"model of {count} predictor", f"model had {count} predictor", f"used {used} predictor"]
    phrases.append(plain(NO_FIGURES.sub("", record.model.card.description))[1:])

    nested = record.read("fold_predictions").query("model == 'delivered' and split == 'nested'")
    if measure == "auc":
        pooled = np.mean(
            [roc_auc_score(rows.outcome, rows.probability) for _, rows in nested.groupby("repeat")]
        )
        phrases.append(f"of {two(pooled)} with the folds pooled")
    elif measure == "c_index":
        rows = nested.reset_index()
        earlier = (rows.months.to_numpy()[:, None] < rows.months.to_numpy()) | (
            (rows.months.to_numpy()[:, None] == rows.months.to_numpy()) & (rows.outcome != 1).to_numpy()
        )
        comparable = earlier & (rows.outcome == 1).to_numpy()[:, None]
        order = np.sign(rows.probability.to_numpy()[:, None] - rows.probability.to_numpy())
        phrases.append(f"of {two((order[comparable].mean() + 1) / 2)} with the folds pooled")
    return list(map(re.escape, phrases))


def of_the_outlines(record):
    table = record.read("steadiness")
    if table is None:
        return []
    ratings = table.pivot(index="id", columns="outline", values="probability")
    ratings[0] = table.groupby("id").probability_as_drawn.first()
    n, k = ratings.shape
    subjects, readers = k * ratings.mean(axis=1).var(), n * ratings.mean().var()
    error = (ratings.stack().var() * (n * k - 1) - subjects * (n - 1) - readers * (k - 1)) / (
        (n - 1) * (k - 1)
    )
    icc = two((subjects - error) / (subjects + (k - 1) * error + k * (readers - error) / n))
    saved = record.read("numbers/steadiness").iloc[0]
    interval = f"{two(saved.icc_low)} to {two(saved.icc_high)}"
    moves = 100 * (table.probability - table.probability_as_drawn).abs()
    settings = record.model.protocol.robustness
    phrases = [
        f"In {n} development patients",
        f"Dice coefficient of {two(table.dice.median())} "
        f"(range {two(table.dice.min())} to {two(table.dice.max())})",
        f"ICC of {icc} (CI {interval})",
        f"correlation of {icc} ({interval})",
        f"median of {moves.median():.1f} percentage points (at most {moves.max():.1f} percentage",
        f"{table.changed.sum()} of the {len(table)} outlines ({table.changed.mean():.0%})",
        f"in {table.changed.mean():.0%} of comparisons",
        f"up to {settings.patients} development",
        f"perturbed {settings.perturbations} times",
        f"about {settings.border_mm:g} mm",
    ]
    return list(map(re.escape, phrases))


def of_net_benefit(record):
    """The range that the text names must hold at every threshold in it, and fail just beyond both ends."""
    named = re.search(r"by at least 0\.01 at thresholds from (\d+)% to (\d+)%", record.text())
    if named is None:
        return []
    curves = record.read("numbers/decision_curve")
    curves = curves[curves.patients == curves.patients[0]].set_index(
        (100 * curves.threshold).round().head(99)
    )
    helps = curves.iloc[:, 2] >= curves["Act for everyone"].clip(lower=0) + 0.01
    first, last = map(int, named.groups())
    assert helps.loc[first:last].all() and not helps.get(first - 1, False) and not helps.get(last + 1, False)
    return [re.escape(named[0]), r"less than 0\.01 above"]


def of_the_further_analyses(record):
    measure = record.model.card.outcome_kind.measure
    riley = record.read("numbers/sample_size").query("standard == 'Riley'").iloc[-1]
    phrases = [
        f"ask for {riley.needed:,} patients for an unpenalised regression "
        f"with all their {riley.parameters:g} parameters"
    ]
    sizes = record.read("numbers/sample_size")[measure]
    phrases += [f"of {sizes.iloc[0]:g} from chance", f"of {sizes.iloc[1]:g} ("]
    subgroups = record.read("numbers/subgroups")
    if subgroups is not None:
        values = subgroups.query("split == 'nested' and subgroup != 'All'")[measure].dropna()
        phrases += [f"Across {len(values)} subgroups", f"from {two(values.min())} to {two(values.max())}"]
    confounding = record.read("numbers/confounding")
    for _, row in () if confounding is None else confounding.iterrows():
        phrases += [
            f"correlation {two(row.correlation)})",
            f"alone has an AUC of {ways_to_write(row, measure)[0]}",
        ]
        phrases.append(f"of {two(row.crude)} fell to {ways_to_write(row, 'adjusted')[0]}")
    log_rank = record.read("numbers/log_rank")
    for _, row in () if log_rank is None else log_rank.iterrows():
        phrases.append(f"{p_of(row.p)} in {'cross' if row.patients.startswith('Nested') else 'the test'}")
    risks = record.read("table_risks")
    if risks is not None:
        at_the_horizon = risks.set_index("Months").loc[record.model.card.outcome_kind.horizon]
        phrases += ["(CI " + re.search(r"\((.*?\))", cell)[1] for cell in at_the_horizon]
    ratios = record.read("numbers/hazard_ratios")
    if ratios is not None:
        phrases.append(f"over time ({p_of(ratios.p_proportional[0])})")
    rano = record.read("numbers/rano")
    if rano is not None:
        counts = rano.groupby("split").n.sum()
        phrases += [f"the {counts['development']} development", f"the {counts['test']} in the test"]
        phrases += [f"{row.rano_class.lower()} in {row.n}" for row in rano.itertuples()]
    return list(map(re.escape, phrases))


def of_the_settings(model):
    protocol, kind = model.protocol, model.card.outcome_kind
    folds = protocol.validation
    phrases = [
        f"{folds.outer_folds} outer and {folds.inner_folds} inner",
        f"in {folds.repeats} repeat",
        f"α/β = {protocol.table.alpha_beta_gy:g} Gy",
        f"at most {protocol.endpoint.rate:.3f}".replace("-", "−"),
        f"At least {protocol.endpoint.min_months:g} months",
        f"multiplied by {protocol.preparation.scale:g}",
        " × ".join(f"{side:g} mm" for side in protocol.preparation.spacing_mm),
        f"bin width of {protocol.extraction.bin_width:g}",
        f"in voxels of {protocol.extraction.distances[0]}",
        f"by {getattr(kind, 'horizon', 0):g} months",
        f"lay above {kind.chance:g}",
        f"at least {kind.enough_for_a_verdict} patients",
        f"had fewer than {kind.enough_for_a_verdict} patients",
        # These are the software's own constants, which the docs state.
        *("factor of 1.25", "fewer than 5", "every 10 training", "at most 5)", "p < 0.05)", "above 10% of"),
        *("boxes of 1 to 4 voxels", "2.5th to the 97.5th", "log(1 − R)"),
    ]
    return list(map(re.escape, phrases))


def of_the_prediction_interval(record):
    link = radnest.load_model(record.folder / "small_model.radnest").predictor.link
    if not hasattr(link, "below"):
        return []
    return [re.escape(f"reaches {three(link.below)} below it and {three(link.above)} above")]


def untraced(text, patterns):
    is_traced = np.zeros(len(text), bool)
    for pattern in patterns:
        for found in re.finditer(pattern, text):
            is_traced[found.start() : found.end()] = True
    left = [found for found in re.finditer(r"\d+", text) if not is_traced[found.start() : found.end()].all()]
    return [text[max(found.start() - 30, 0) : found.end() + 20] for found in left]


def traces_of(record):
    finders = [of_the_patients, of_the_models, of_the_outlines, of_net_benefit, of_the_further_analyses]
    patterns = of_the_settings(record.model) + of_the_prediction_interval(record)
    return patterns + [pattern for find in finders for pattern in find(record)]


@pytest.mark.parametrize("name", ["full", "timed", "measured", "scanned"])
def test_each_number_of_a_study_is_in_its_record(name):
    record = Record(getattr(studies, name)().folder.path)
    assert len(re.findall(r"\d+", record.text())) > 100
    assert untraced(record.text(), traces_of(record)) == []


def test_each_number_of_the_demo_is_in_its_record(tmp_path):
    study, _ = opened(tmp_path, studies.QUICK)
    use_example(study, "synthetic", patients=110)
    study.run()
    record = Record(Path(tmp_path))
    assert untraced(record.text(), traces_of(record)) == []


def test_a_number_that_is_one_off_is_caught():
    record = Record(studies.full().folder.path)
    value = two(record.read("performance").auc[0])
    wrong = record.text().replace(f"AUC of {value}", f"AUC of {float(value) - 0.01:.2f}")
    assert untraced(wrong, traces_of(record))


def test_each_number_of_an_external_validation_is_in_its_record(tmp_path):
    source = studies.full().folder.path
    studies.sheet(90, seed=3, prefix="Ext").to_csv(tmp_path / "new.csv", index=False)
    validate_externally(source, tmp_path / "out", tmp_path / "new.csv", workers=studies.QUIET)
    record, model = Record(tmp_path / "out"), radnest.load_model(source)
    rows, own = record.read("predictions"), model.card.validation.deciding
    events = rows.outcome.sum()
    phrases = [
        *of_one_models_measures(record.read("performance").iloc[0], model.card.outcome_kind),
        f"{len(rows)} patients",
        f"{events} ({rows.outcome.mean():.0%}) had",
        f"expected {rows.probability.mean():.0%}",
        f"With {min(events, len(rows) - events)} patients",
        f"For {rows.doubtful.sum()} patient",
        f"{two(own.value)} (CI {two(own.low)} to {two(own.high)}), in {own.name} of {own.patients} patients",
        plain(model.card.description)[1:],
    ]
    patterns = [*map(re.escape, phrases), *of_the_settings(model), *of_net_benefit(record)]
    assert untraced(record.text(), patterns) == []
    assert len(studies.word(tmp_path / "out", "supplement").tables) == 3
