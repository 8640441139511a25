"""Who took part: the flow of patients, Table 1, and how they were scanned."""

import pandas as pd

from radnest.columns import readable_name
from radnest.errors import counted, listing
from radnest.measuring.sequences import labelled_remark, sequence_prefixes
from radnest.report.document.parts import Block, Paragraph, Picture, ReportTable, Section, for_the_author
from radnest.report.evidence import Evidence
from radnest.report.figures.diagrams import flow_figure
from radnest.report.pages.gallery import ACQUISITION
from radnest.report.tables.characteristics import characteristics
from radnest.report.words import capital

_MOST_PREDICTORS = 30
_SIDES = {"development": "Development set", "test": "Test set"}
_SIZE_CLASSES = {1: "1 (under 4 cm³)", 2: "2 (4 to 10 cm³)", 3: "3 (over 10 cm³)"}
_SUMMARIES = "Median (interquartile range), or number (% of those recorded). A dash means too few patients."


def patients(evidence: Evidence) -> Section:
    flow = _flow_counts(evidence)
    blocks: list[Block] = [Paragraph(_overview(evidence)), _flow(evidence, flow)]
    if evidence.exclusions["stage"].str.contains("investigator|unusable").any():
        blocks.append(
            for_the_author(
                "Summarise why patients were left out or their scans could not be used. cohort.csv has each "
                "reason; they are not repeated here, since they may name patients."
            )
        )
    blocks += [*_table_1(evidence), *_acquisition(evidence)]
    return Section("Patients", blocks, numbers={"flow": flow})


def _overview(evidence: Evidence) -> str:
    def described(ids: pd.Index) -> str:
        outcome = evidence.rows["outcome"][ids]
        return f"{evidence.size(ids)}, {outcome.sum():.0f} ({outcome.mean():.0%}) with the event"

    text = f"The event to be predicted is “{evidence.event}”. The study included "
    text += f"{described(evidence.rows.index)}. "
    if not evidence.has_test_set:
        return text + "No test set was held out, so all of them took part in nested cross-validation."
    sizes = [described(evidence.side(side)) for side in _SIDES]
    return text + f"The development set had {sizes[0]}; the test set had {sizes[1]}."


def _flow_counts(evidence: Evidence) -> pd.DataFrame:
    rows, exclusions = evidence.rows, evidence.exclusions
    sides = {"included": rows} | {str(side): part for side, part in rows.groupby("split")}
    return pd.DataFrame(
        [
            {"stage": "assessed", "n": len(rows) + exclusions["n"].sum()},
            *exclusions.to_dict("records"),
            *({"stage": name, "n": len(part), "events": part.outcome.sum()} for name, part in sides.items()),
        ],
        columns=["stage", "reason", "n", "events"],
    ).astype({"events": "Int64"})


def _flow(evidence: Evidence, flow: pd.DataFrame) -> Picture:
    def box(title: str, ids: pd.Index, *more: str) -> list[str]:
        events = int(evidence.rows["outcome"][ids].sum())
        without, event = evidence.model.card.outcome_kind.labels
        return [
            f"{title}: {evidence.size(ids)}",
            f"{events} “{event}”, {len(ids) - events} “{without}”",
            *more,
        ]

    reasons = [
        f"{capital(row.stage)}{f' ({row.reason})' * bool(row.reason)}: {row.n}"
        for row in evidence.exclusions.itertuples()
    ]
    uses = {"development": "Nested cross-validation, then the final fit", "test": "No part in any fitting"}
    figure = flow_figure(
        [f"Assessed: {counted(int(flow['n'].iloc[0]), evidence.unit)}"],
        [f"Excluded: {evidence.exclusions['n'].sum()}", *reasons] if reasons else [],
        box("Included", evidence.rows.index),
        [
            box(name, evidence.side(side), uses[side])
            for side, name in _SIDES.items()
            if evidence.has_test_set
        ],
    )
    caption = (
        "Each exclusion is counted once, under the first reason that applied. If many were excluded, ask "
        "whether they differ from those who stayed."
        if reasons
        else "Nobody in the supplied data was excluded."
    )
    return Picture.of("flow", "Flow of patients", caption, figure, evidence.synthetic)


def _described(evidence: Evidence) -> dict[str, pd.Series]:
    features, change = evidence.data.features, evidence.fact("volume_change")
    columns: dict[str, pd.Series | None] = {
        readable_name(name): features[name] for name in evidence.clinical[:_MOST_PREDICTORS]
    }
    if "size_class" in features and "size_class" not in evidence.model.recipe.get("given", ()):
        columns[readable_name("size_class")] = features["size_class"].map(_SIZE_CLASSES)
    columns |= {
        evidence.volume_name: evidence.data.volume,
        "Site": evidence.fact("site"),
        "Follow-up (months)": evidence.fact("follow_up_months"),
        "Volume change (%)": None if change is None else 100 * change,
    }
    return {name: column for name, column in columns.items() if column is not None}


def _table_1(evidence: Evidence) -> list[Block]:
    rows, columns, tested = evidence.rows, _described(evidence), not evidence.has_repeated_patients
    note = f"{_SUMMARIES} " + (
        "p is from the Mann-Whitney test or Fisher's exact test, without adjustment for their number."
        if tested
        else "No tests are given, since cases from one patient are not independent."
    )
    if more := evidence.clinical[_MOST_PREDICTORS:]:
        note += f" Not shown: {listing(map(readable_name, more))}."
    labels = evidence.model.card.outcome_kind.labels
    by_outcome = {"All": rows.index} | {capital(labels[y]): rows.index[rows["outcome"] == y] for y in (1, 0)}
    blocks: list[Block] = [
        ReportTable(
            "table1_by_outcome",
            "Patients by outcome",
            characteristics(columns, by_outcome, evidence.patients, tested),
            note,
            number="1",
        )
        if columns
        else for_the_author(
            "The table of features has no clinical columns, so describe the patients yourself."
        )
    ]
    if evidence.has_test_set:
        by_split = {name: evidence.side(side) for side, name in _SIDES.items()}
        frame = characteristics(
            {f"Event (“{evidence.event}”)": rows["outcome"]} | columns, by_split, evidence.patients, tested
        )
        advice = (
            "A test set with another event rate, or shorter follow-up, is a different task for the model."
        )
        blocks.append(ReportTable("table1_by_split", "Patients by split", frame, f"{note} {advice}", "1"))
    return blocks


def _acquisition(evidence: Evidence) -> list[Block]:
    known = {
        labelled_remark(label, words): evidence.fact(prefix + name)
        for label, prefix in sequence_prefixes(evidence.protocol).items()
        for name, words in ACQUISITION.items()
    }
    columns = {label: column for label, column in known.items() if column is not None}
    if not columns:
        return []
    sides = {name: evidence.side(side) for side, name in _SIDES.items() if evidence.has_test_set}
    frame = characteristics(columns, {"All": evidence.rows.index} | sides, evidence.patients)
    note = f"As read from the image files, before resampling. {_SUMMARIES}"
    return [ReportTable("table1_scans", "The scans", frame, note, "1")]
