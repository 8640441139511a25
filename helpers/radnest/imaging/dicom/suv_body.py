"""This module gives the patient's weight, and the other measures of body size that an SUV may be based on."""

from statistics import mean

from radnest.imaging.dicom.suv_header import PetHeader, field_name

GRAMS_PER_KG = 1000
_CM_PER_M = 100
_CM2_PER_M2 = 10_000
_LEAST_WEIGHT_IN_GRAMS = 1000
_LIGHTEST_KG, _HEAVIEST_KG = 2.5, 400
_TALLEST_M = 2.6
_LOWEST_BMI, _HIGHEST_BMI = 8, 100
_JAMES_COEFFICIENT_FOR_MEN = {"LBM": 120, "LBMJAMES128": 128}
_TYPES_BY_SEX = ("LBM", "LBMJAMES128", "LBMJANMA", "IBW")


def weight_kg(header: PetHeader) -> float:
    """Give the patient's weight. A value over 1,000 was entered in grams."""
    weight = header.positive("PatientWeight")
    if weight > _LEAST_WEIGHT_IN_GRAMS:
        weight /= GRAMS_PER_KG
        header.note("the weight was stated in grams, and was converted")
    if not _LIGHTEST_KG <= weight <= _HEAVIEST_KG:
        raise header.refusal(f"{field_name('PatientWeight')} is not a plausible weight")
    return weight


def factor_to_body_weight(header: PetHeader, suv_type: str) -> float:
    """Give the factor that turns an SUV of one of DICOM's types into body-weight SUV."""
    if suv_type == "BW":
        return 1.0
    if suv_type not in ("BSA", *_TYPES_BY_SEX):
        raise header.refusal(f"{field_name('SUVType')} is of an unknown kind")
    weight = weight_kg(header)
    height_cm = _height_m(header, weight) * _CM_PER_M

    if suv_type == "BSA":
        du_bois_area_m2 = 0.007184 * height_cm**0.725 * weight**0.425
        return weight * GRAMS_PER_KG / (du_bois_area_m2 * _CM2_PER_M2)

    male_kg, female_kg = _male_and_female_mass_kg(suv_type, weight, height_cm)
    mass_by_sex = {"M": male_kg, "F": female_kg, "O": mean([male_kg, female_kg])}
    sex = str(header.get("PatientSex")).upper()
    if sex not in mass_by_sex:
        raise header.missing("PatientSex")
    if mass_by_sex[sex] <= 0:
        raise header.refusal(f"the formula of its {field_name('SUVType')} fails for this weight and height")
    return weight / mass_by_sex[sex]


def _height_m(header: PetHeader, weight: float) -> float:
    """Give the patient's height. A value that is too large for metres was entered in centimetres."""
    height = header.positive("PatientSize")
    if height > _TALLEST_M:
        height /= _CM_PER_M
        header.note("the height was stated in centimetres, and was converted")
    body_mass_index = weight / height**2
    if height > _TALLEST_M or not _LOWEST_BMI <= body_mass_index <= _HIGHEST_BMI:
        raise header.refusal(f"{field_name('PatientSize')} is not a plausible height for the weight")
    return height


def _male_and_female_mass_kg(suv_type: str, weight: float, height_cm: float) -> tuple[float, float]:
    """Give the ideal weight, or the lean mass by Janmahasatian or James."""
    if suv_type == "IBW":
        return 48.0 + 1.06 * (height_cm - 152), 45.5 + 0.91 * (height_cm - 152)
    if suv_type == "LBMJANMA":
        body_mass_index = weight / (height_cm / _CM_PER_M) ** 2
        male = 9270 * weight / (6680 + 216 * body_mass_index)
        female = 9270 * weight / (8780 + 244 * body_mass_index)
        return male, female
    squared_ratio = (weight / height_cm) ** 2
    male = 1.10 * weight - _JAMES_COEFFICIENT_FOR_MEN[suv_type] * squared_ratio
    female = 1.07 * weight - 148 * squared_ratio
    return male, female
