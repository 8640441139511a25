"""This module lists every DICOM field that radnest reads. The browser removes all others from an upload.

A field is kept at the top of a header, and within any sequence that is kept. Whoever makes a reader use
another field adds it here, and `tests/imaging/dicom/test_kept_fields.py` fails until they do.
"""

from typing import NamedTuple

FREE_TEXTS = (
    "SeriesDescription",
    "ProtocolName",
    "ROIName",
    "SegmentLabel",
    "Manufacturer",
    "ManufacturerModelName",
)
"""People can type into these. They are kept with `*` in place of a name or birth date of their header."""

PIXELS = ("PixelData", "FloatPixelData", "DoubleFloatPixelData")

FOR_DECODING = """
    SpecificCharacterSet PhotometricInterpretation PlanarConfiguration HighBit PixelRepresentation
    ExtendedOffsetTable ExtendedOffsetTableLengths LUTDescriptor LUTData CodingSchemeDesignator URNCodeValue
"""
"""No reader names these, but pydicom needs them to decode texts and pixels, and to compare codes."""

_SORTING = """
    PatientID StudyDate Modality SOPClassUID SeriesInstanceUID SeriesNumber ImageType FrameType
    AcquisitionNumber EchoNumbers DiffusionBValue TemporalPositionIndex TemporalPositionIdentifier
"""
_CLOCKS = """
    SeriesDate SeriesTime AcquisitionDate AcquisitionTime AcquisitionDateTime ContentDate ContentTime
    FrameAcquisitionDateTime FrameReferenceDateTime FrameReferenceTime TriggerTime
    NominalCardiacTriggerDelayTime TimezoneOffsetFromUTC
"""
_GEOMETRY = """
    FrameOfReferenceUID ImagePositionPatient ImageOrientationPatient PixelSpacing SliceThickness
    SpacingBetweenSlices Rows Columns NumberOfFrames
"""
_VALUES = """
    SamplesPerPixel BitsAllocated BitsStored LossyImageCompression RescaleSlope RescaleIntercept RescaleType
    ModalityLUTSequence RealWorldValueMappingSequence RealWorldValueSlope RealWorldValueIntercept
    RealWorldValueLUTData RealWorldValueFirstValueMapped RealWorldValueLastValueMapped
    DoubleFloatRealWorldValueFirstValueMapped DoubleFloatRealWorldValueLastValueMapped
    MeasurementUnitsCodeSequence CodeValue LongCodeValue
    PixelPaddingValue FloatPixelPaddingValue DoubleFloatPixelPaddingValue
    PixelPaddingRangeLimit FloatPixelPaddingRangeLimit DoubleFloatPixelPaddingRangeLimit
"""
_MR_SETTINGS = "MagneticFieldStrength RepetitionTime EchoTime EffectiveEchoTime InversionTime FlipAngle"
_MULTI_FRAME = """
    SharedFunctionalGroupsSequence PerFrameFunctionalGroupsSequence PlanePositionSequence
    PlaneOrientationSequence PixelMeasuresSequence PixelValueTransformationSequence FrameContentSequence
    MRTimingAndRelatedParametersSequence MREchoSequence MRImageFrameTypeSequence MRDiffusionSequence
    CardiacSynchronizationSequence UnassignedSharedConvertedAttributesSequence
    UnassignedPerFrameConvertedAttributesSequence
"""
_RTSTRUCT = """
    StructureSetROISequence ROINumber ReferencedFrameOfReferenceUID ROIContourSequence ReferencedROINumber
    ContourSequence ContourGeometricType ContourData ReferencedFrameOfReferenceSequence
    RTReferencedStudySequence RTReferencedSeriesSequence
"""
_SEGMENTATION = """
    SegmentSequence SegmentNumber SegmentIdentificationSequence ReferencedSegmentNumber SegmentationType
    SegmentationFractionalType MaximumFractionalValue ReferencedSeriesSequence
"""
_REGISTRATION = """
    RegistrationSequence MatrixRegistrationSequence MatrixSequence FrameOfReferenceTransformationMatrix
"""
_SUV = """
    Units SUVType SeriesType CorrectedImage AttenuationCorrected DetectorNormalizationCorrection
    SensitivityCalibrated DoseCalibrationFactor DecayCorrection DecayCorrected DecayCorrectionDateTime
    ActualFrameDuration FrameAcquisitionDuration RadiopharmaceuticalInformationSequence RadionuclideTotalDose
    RadionuclideHalfLife RadionuclideCodeSequence RadiopharmaceuticalStartTime
    RadiopharmaceuticalStartDateTime
"""

BODY = ("PatientWeight", "PatientSize", "PatientSex")
"""Only SUV needs these, so they are kept for PET alone."""


class PrivateField(NamedTuple):
    """This is where a manufacturer keeps a field of its own."""

    creator: str
    group: int
    offset: int


PHILIPS_SUV_FACTOR = PrivateField("Philips PET Private Group", 0x7053, 0x00)
PHILIPS_ACTIVITY_FACTOR = PrivateField("Philips PET Private Group", 0x7053, 0x09)
GE_SCAN_START = PrivateField("GEMS_PETD_01", 0x0009, 0x0D)
GE_INJECTION = PrivateField("GEMS_PETD_01", 0x0009, 0x3B)
SIEMENS_DECAY_CORRECTION = PrivateField("SIEMENS MED PT", 0x0071, 0x22)
PRIVATE_FIELDS = (
    PHILIPS_SUV_FACTOR,
    PHILIPS_ACTIVITY_FACTOR,
    GE_SCAN_START,
    GE_INJECTION,
    SIEMENS_DECAY_CORRECTION,
)
"""These too are kept for PET alone."""


def kept_keywords() -> list[str]:
    """Give the keywords of all the standard fields that are kept."""
    keywords = [*FREE_TEXTS, *PIXELS, *BODY]
    for group in (FOR_DECODING, _SORTING, _CLOCKS, _GEOMETRY, _VALUES, _MR_SETTINGS, _MULTI_FRAME):
        keywords += group.split()
    for group in (_RTSTRUCT, _SEGMENTATION, _REGISTRATION, _SUV):
        keywords += group.split()
    return keywords
