from radnest.lesion import Lesion


def lesion_at(number, *centre_mm):
    return Lesion(number=number, name="", has_name=False, is_alone=False, volume_cm3=1, centre_mm=centre_mm)


def test_a_lesion_is_placed_among_the_others_wherever_the_files_origin_lies():
    lesions = [
        lesion_at(1, 18, 50, 30),
        lesion_at(2, 60, 52, 10),
        lesion_at(3, 40, 90, 12),
        lesion_at(4, 90, 60, 40),
    ]
    assert [lesion.place_among(lesions, middle_mm=40) for lesion in lesions] == [
        "on the right",
        "on the left, lowest",
        "near the middle",
        "on the left, highest",
    ]
    assert lesions[0].place_among(lesions, middle_mm=-50) == "on the left"
    assert lesions[2].place_among(lesions, middle_mm=-50) == "on the left, furthest back"
