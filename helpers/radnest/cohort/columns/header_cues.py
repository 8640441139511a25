"""This module says what a header's words suggest, in the languages that sheets are commonly kept in.

A cue only ever keeps a column out, keeps rows together, or raises a question. It never lets a column in.
The patterns are matched against the header's words, in lower case, without accents, and with single spaces.
"""

import re
from functools import lru_cache

from radnest.cohort.reading.cells import without_accents
from radnest.cohort.reading.headers import header_words


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns))


_AFTER_TREATMENT = _any_of(
    # Outcomes and follow-up
    r"follow|surviv|death|recurr|relaps|progress|salvage|(?<!p)retreat|respon[sd]|outcome|shrink|radionecro",
    r"vital|local ?control|failure|toxicit|complicat|adverse|residual|remission|regress|mortal|deceased",
    r"\b(last|final|after|fu|fup|os|pfs|dfs|surv|dead|died|alive|event|censor(ed)?)\d*\b",
    r"\b(change|delta|rano|recist|reduction|end of treatment|eot)\d*\b|\b(time|days|months) to\b",
    # "Post" also stands for "with contrast", and begins words of anatomy.
    r"(?<!t1 )(?<!t1w )(?<!dce )\bpost"
    r"(?! ?(contrast|kontrast|gd|gad|km|ce\b|t1|erior|ero|meno|fossa|code|al))",
    # German, Dutch and the Nordic languages
    r"\bnach(sorge|beob|kontr|unters|behandl|\b)|verlauf|kontroll|rezidiv|uberleb|ueberleb|verstorb|ansprech",
    r"\b(tod|letzte[rsn]?|endvolumen|laatste|recidief|overleden|efter|etter)\b|\bna (behandel|bestral|\d)",
    r"overlev|uppfolj|oppfølg|opfølg|\bcontrole\b|restvolum|resttumor|\bfolge",
    # French, Spanish, Portuguese and Italian
    r"\b(apres|suivi|deces|dernier|derniere|despues|tras|apos|depois|dopo|finale|ultim[oa]|obito|muerte)\b",
    r"recidiv|rechute|recaida|survie|reponse|respuesta|resposta|risposta|seguim|progresi|superviv|sobrevi",
    r"sopravviv|decesso|fallec|\bcontrollo\b|\bde control\b|\bpos (op|trat|radio|rt|srs)|evolu[ct]i",
    # Polish, Turkish, Russian, Greek, Chinese, Japanese and Korean
    r"\bpo (lecz|oper|radio)|wznow|przezy|sonras|takip|\bnuks|после|рецидив|выжив|контрол|наблюд|μετα\b",
    r"术后|術後|疗后|療後|射後|随访|追跡|复发|再発|生存|死亡|末次|最終",
    r"个月|[かヶカ]月|수술 ?후|치료 ?후|재발|추적",
)
_TIME_SINCE_TREATMENT = _any_of(
    r"\d ?(months?|mos?|mths?|years?|yrs?|weeks?|wks?)\b|\b(month|year|week|wk) ?\d|\b\d+ ?[my]\b",
    r"vol\w* ?\d+ ?[my]\b|(?<!3d )\bm(3|6|9|12|18|24|36)\b",
    r"\d ?(monat|jahr|woche|mois|ans?\b|mes\b|meses|mesi|anos?\b|anni|maand|jaar|manader|miesi|мес)",
)
_TIME_BEFORE_TREATMENT = re.compile(r"symptom|history|duration|dauer|before|prior|\b(pre|vor|age|aged)\b")
_SHORT_FOR_AN_OUTCOME = re.compile(
    r"^(\w+ )?(rfs|lrfs|dmfs|efs|css|dss|ttp|lrc?|lc|pcr|exitus|nadir|mrs ?(90d?|3m))( \w+)?$"
    r"|\bre ?(srs|gk|rt|op|operation|irradiation|surgery)\b|discharge|readmi|length of stay"
    r"|\b(yp[tn]|pod ?\d+)\b"
)
_OF_THE_PAST = re.compile(
    r"^(previous|prior|past|baseline|chronic)\b|history|on admission|\bin (the )?last\b"
)
_ONLY_SOUNDS_LATER = re.compile(
    r"(heart|cardiac|renal|kidney|liver|hepatic|respiratory) failure|(motor|verbal|eye|pupil\w*) response"
    r"|post ?(void( residual)?|prandial)|time to peak|\b5 ?fu\b"
)
_LEGEND = re.compile(r"[(\[][^)\]]*=[^)\]]*[)\]]")
_MEASURED_AT_A_DATE = re.compile(r"\b(age|weight|alter|gewicht|births|number|preterm)\b")
_BEFORE_TREATMENT = re.compile(r"\b(pre|baseline|initial|before|prior|vor|avant|antes|prima)")
_DATE = _any_of(
    r"\b(date|dob|birth|born|yob)\b|\b(begin|start|end)( of .*)?$|"
    r"birth(day|date|year)|datum\b|geburt|\bgeb\b|geboorte",
    r"\b(fecha|ddn|tarihi?)\b|naissance|nacimiento|nascita|nascimento|urodzen|dogum|fodelse|fødsel",
    r"дата|рожден|出生|生日|生年|日期|생년",
)
_IDENTIFIER = _any_of(
    r"\b(id|uid|mrn|ssn|name|surname|initials|accession|unnamed|phone|telephone|postcode|zip)\b",
    r"^(index|no|nr|row|n°|serial|(s|sl|sr|serial|row|lfd) ?(no|nr|number))$",
)
_FREE_TEXT = _any_of(
    r"\b(comment\w*|remarks?|notes?|bemerkung\w*|kommentar\w*|anmerkung\w*|notiz\w*|remarques?|coment\w*)\b",
    r"observa[ct]\w+|opmerking|примечан|коммент|备注|備考|비고",
)
_UNTIL_AN_EVENT = _any_of(
    r"surv|death|progress|recurr|relaps|failure|follow|\b(os|pfs|dfs|rfs|ttp|fu|event)\b",
    r"^time\b|(time|days|months) ?to",
)
_PATHOLOGY = _any_of(
    r"grade|invas|histo|patho|mutat|methyl|malign|subtype|\b(idh\d?|mgmt|hpv|ki ?67|who|pcr|1p)\b"
)
_BOOKKEEPING = re.compile(r"^(dataset|subset|set|fold|partition|(\w+ )?split|train test)$")
_SITE = _any_of(
    r"\b(site|cent(re|er|ro|rum)|hospital|institut\w*|clinic|scanner|manufacturer|vendor|machine|batch)\b",
    r"klinik|zentrum|krankenhaus|standort|gerat|hersteller|hopital|ospedale|ziekenhuis|sjukhus|szpital",
    r"hastane|merkez|больниц|клиник|центр|医院|病院|施設|中心|병원|siemens|philips",
)
_ABOUT_A_SITE = re.compile(
    r"id|no|nr|number|name|code|model|type|study|treating|treatment|recruiting|referring|of|de|mri?|mrt|ct|pet"
    r"|imaging|acquisition|medical|source"
)
_NAME_OF_A_SITE = re.compile(
    r"^(site|cent(re|er)|hospital|clinic) \w{1,2}$|\w hospital$|klinik|siemens|philips"
)
_SIZE = re.compile(r"vol|diam|size|durchmesser|taille|tamano|объем|体积|体積|\b(cm3|mm3|cc|ml)\b")
_PLAIN_SIZE = re.compile(
    r"(tumou?r)?(vol|volum[a-z]*|diam\w*|size|durchmesser|taille|tamano)|cm3?|mm3?|cc|ml|in|of|de|max\w*|total|mass"
    r"|tumou?r\w*|lesion|gtv|ptv|target|o?edema|odem\w*"
)
_MEASUREMENT = re.compile(
    r"count|energy|area|voxel|pixel|intensit|cells|platelet|thrombo|leuko|cost|dose"
    r"|\b(icv|e?tiv|rbc|wbc|plt)\b|ventric|income|salary"
)
_STRUCTURE = re.compile(
    r"struct|struktur|\b(roi|voi|organ|region|segment|contour|sequence|modality|timepoint|reader|phase)"
)

_PERSON = (
    r"patient(en|e|s)?|pat|pt|subject|subj|participant|proband(en)?|person|paciente|paziente|pacjenta?"
    r"|hasta|пациента?|患者|病人|환자"
)
_RECORD = (
    r"hospital|hosp|medical ?record|record|chart|file|unit|nhs|case|fall|akten?|dossier|historia( clinica)?"
    r"|cartella|prontuario|krankenhaus|klinik|住院|病历|病案|カルテ|истории( болезни)?"
)
_LABEL = r"u?id|identifi\w+|no|nr|num|number|nummer|numero|n|code|codigo|codice|key|номер|编号|号|番号|번호"
_NAME = (
    r"(last |first |family |full |sur|nach|vor)?name|nom|prenom|nombre|apellidos?|nome|cognome|naam|nazwisko"
    r"|фио|фамилия|姓名|氏名|성명"
)
_FILLER = re.compile(r"\b(unique|anon\w*|pseudo\w*|study|of|the|de|du|del|do|di)\b")
_NAMES_A_PERSON = _any_of(
    rf"^(({_LABEL}|{_NAME}) ?)?({_PERSON})( ?({_LABEL}|{_NAME}))?$",
    rf"^({_RECORD}) ?({_LABEL})$|^({_LABEL}) ?({_RECORD})$",
    rf"^({_NAME}|mrn|uhid|nhc|ipp|bsn|pesel|cpr|ssn|pid|urn?|nhi"
    r"|chart|cartella|prontuario|historia clinica)$",
)
_BARE_ID = re.compile(r"^(\w+ )?(id|code|kennung|identifiant|identificador|codigo|codice|pseudonym|编号)$")


@lru_cache(maxsize=65536)
def _words(header: str) -> str:
    """Give a header's words, without a legend such as ``(1=M, 2=F)``."""
    return without_accents(" ".join(header_words(_LEGEND.sub("", header))))


def says_after_treatment(header: str) -> bool:
    """Tell whether a header speaks of follow-up, an outcome, or a time since treatment."""
    words = _ONLY_SOUNDS_LATER.sub("", _words(header))
    if _OF_THE_PAST.search(words):
        return False
    if _TIME_SINCE_TREATMENT.search(words) and not _TIME_BEFORE_TREATMENT.search(words):
        return True
    return bool(_AFTER_TREATMENT.search(words) or _SHORT_FOR_AN_OUTCOME.search(words))


def says_time_to_event(header: str, unit: str | None) -> bool:
    """Tell whether a header speaks of a time until death, progression or the last contact."""
    words = _words(header)
    speaks_of_a_time = bool(unit) or bool(re.search(r"\btime\b|surviv|^(os|pfs|dfs|rfs|ttp)$", words))
    return speaks_of_a_time and bool(_UNTIL_AN_EVENT.search(words)) and not says_size(header)


def says_a_fixed_time(header: str) -> bool:
    """Tell whether a header names a time since treatment, as ``Local failure 2y`` does."""
    return bool(_TIME_SINCE_TREATMENT.search(_words(header)))


def says_pathology(header: str) -> bool:
    """Tell whether a header speaks of what the tissue shows, which no follow-up can change."""
    return bool(_PATHOLOGY.search(_words(header)))


def says_date(header: str) -> bool:
    """Tell whether a header speaks of a date, such as that of birth."""
    return bool(_DATE.search(_words(header))) and not _MEASURED_AT_A_DATE.search(_words(header))


def says_identifier(header: str) -> bool:
    """Tell whether a header speaks of anything that names a row or a person."""
    return bool(_IDENTIFIER.search(_words(header))) or says_patient(header)


def says_patient(header: str) -> bool:
    """Tell whether a header names people: by a code, a hospital number or a name."""
    words = " ".join(_FILLER.sub("", _words(header)).split())
    return words != "pt" and bool(_NAMES_A_PERSON.search(words))  # Alone, pT is a tumour's stage.


def says_personal_name(header: str) -> bool:
    """Tell whether a header speaks of people's names."""
    return says_patient(header) and bool(re.search(rf"\b({_NAME})\b|name$", _words(header)))


def says_hospital_number(header: str) -> bool:
    """Tell whether a header speaks of the numbers under which a hospital or a state knows people."""
    words = _words(header)
    is_of_the_study = re.match(r"(case|record) ?(id|no|number)$", words)
    named = re.search(rf"({_RECORD}|\b(mrn|uhid|nhc|ipp|bsn|pesel|cpr|ssn)\b)", words)
    return says_patient(header) and bool(named) and not is_of_the_study


def says_id(header: str) -> bool:
    """Tell whether a header may stand over the rows' IDs."""
    return says_patient(header) or bool(_BARE_ID.search(_words(header)))


def says_free_text(header: str) -> bool:
    """Tell whether a header speaks of remarks."""
    return bool(_FREE_TEXT.search(_words(header)))


def says_bookkeeping(header: str) -> bool:
    """Tell whether a header speaks of an earlier analysis, such as its split into training and test."""
    return bool(_BOOKKEEPING.search(_words(header)))


def says_site(header: str) -> bool:
    """Tell whether a header names a hospital or a scanner, and nothing else as ``Fracture site`` does."""
    words = _words(header)
    others = [word for word in words.split() if not _SITE.search(word) and not _ABOUT_A_SITE.fullmatch(word)]
    return (bool(_SITE.search(words)) and not others) or "data access group" in words


def mentions_a_site(value: str) -> bool:
    """Tell whether a value such as ``Hospital North`` or ``Siemens Avanto`` names a hospital or a scanner."""
    return bool(_NAME_OF_A_SITE.search(_words(value)))


def says_size(header: str) -> bool:
    """Tell whether a header speaks of a volume or a diameter."""
    return bool(_SIZE.search(_words(header)))


def says_measurement(header: str) -> bool:
    """Tell whether a header speaks of something that is measured or counted in large whole numbers."""
    return says_size(header) or bool(_MEASUREMENT.search(_words(header)))


def says_structure(header: str) -> bool:
    """Tell whether a header says what was measured in each row, such as the structure or the sequence."""
    return bool(_STRUCTURE.search(_words(header)))


def marks_on_a_size(header: str) -> list[str]:
    """Give the further words in the header of a size, which might mark it as that of a later scan."""
    if not says_size(header) or _BEFORE_TREATMENT.search(_words(header)):
        return []
    return [word for word in _words(header).split() if not _PLAIN_SIZE.fullmatch(word)]
