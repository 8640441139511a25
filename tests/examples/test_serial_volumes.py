from radnest.examples.patients import invent_patient
from radnest.examples.serial_volumes import DEATH, follow_scan_by_scan

PATIENTS = [invent_patient(number, seed=0) for number in range(1, 301)]


def test_scans_begin_at_the_treatment_and_nothing_happens_after_a_death():
    for patient in PATIENTS:
        course = follow_scan_by_scan(patient)
        assert course == follow_scan_by_scan(patient)
        assert course.scans[0]["scan_date"] == patient.treatment_date
        assert course.scans[0]["volume_cm3"] == round(patient.volume_cm3, 2)
        dates = [scan["scan_date"] for scan in course.scans]
        dates += filter(None, [course.cells["salvage_date"], course.cells[DEATH]])
        assert dates == sorted(dates)


def test_some_tumours_swell_at_the_first_scan_and_are_small_again_at_the_next():
    swollen = 0
    for patient in PATIENTS:
        volumes = [scan["volume_cm3"] / patient.volume_cm3 for scan in follow_scan_by_scan(patient).scans]
        if len(volumes) > 2 and volumes[1] > 1.25 > volumes[2]:
            swollen += 1
    assert 25 <= swollen <= 55
