# What each predictor means, in a clinician's words. An entry is a sentence, or a sentence and the value's unit.
# {region} stands for what was measured: the tumour, its rim, its edge or its largest slice.
# The unit "intensity" is the scan's own (HU or SUV), where it has one.

own_column: A value from the study's own sheet.

clinical:
  age: [The patient's age at treatment., years]
  sex: The patient's sex.
  size_class: "The tumour's size in classes. Unless the sheet gave its own, 1 is under 4 cm³, 2 is 4 to 10 cm³, and 3 is over 10 cm³."
  hypofractionated: Whether the dose was given in more than one fraction.
  fractions: The number of sessions in which the dose was given.
  margin_dose_per_fraction_gy: [The dose prescribed to the tumour's margin in one session., Gy]
  max_dose_per_fraction_gy: [The highest dose at any point in one session., Gy]
  total_margin_dose_gy: [The dose prescribed to the tumour's margin in all sessions together., Gy]
  total_max_dose_gy: [The highest dose at any point in all sessions together., Gy]
  bed_gy: ["The margin dose, weighted for the size of each fraction so that schedules can be compared.", Gy]
  sfed_gy: [The margin dose that would have the same biological effect in a single session., Gy]
  coverage: The fraction of the tumour that lies inside the prescription isodose; 1 is all of it.
  selectivity: The fraction of the prescription isodose volume that is tumour; 1 is all of it.
  paddick_index: "How closely the prescription isodose fits the tumour (coverage times selectivity); 1 is a perfect fit."
  initial_volume_cm3: [The tumour's volume before treatment., cm³]

regions:
  tumour: {noun: tumour, sentence: ""}
  rim: {noun: rim, sentence: The rim is the tissue just outside the outline.}
  edge: {noun: edge, sentence: The edge is a band on both sides of the outline.}
  2d: {noun: tumour's largest slice, sentence: ""}

sequence: Measured on {sequence}.

# A filter is known by a pattern for the end of what stands before the class in a feature's name.
filtered: Here “brightness” is that of a filtered copy of the scan, which {effect}.
filters:
  'wavelet\d*[-._]L+': keeps the broad pattern and smooths away fine detail
  'wavelet\d*[-._]H+': keeps only fine detail and noise
  'wavelet\d*[-._][LH]+': keeps fine detail in some directions and smooths the others
  'log[-._]sigma[-._](?P<width>\d+([-._]\d+)?)[-._]mm[-._]3D': brings out edges and spots at a scale of {width} mm
  square: stresses the most extreme values
  squareroot: evens out the most extreme values
  logarithm: strongly evens out the most extreme values
  exponential: strongly stresses the brightest parts
  gradient: is bright wherever the scan changes sharply
  'lbp[-._]2D': codes which of a voxel's neighbours in its slice are at least as bright as it
  'lbp[-._]3D[-._]m\d+': codes the pattern of brighter and darker tissue around each voxel
  'lbp[-._]3D[-._]k': shows whether the tissue around each voxel has a few extreme values

# For a feature that another program computed, and that is not listed below.
families:
  Intensity: A measure of how bright the {region} is, or of how much its brightness varies.
  Shape: A measure of the size or form of the {region}.
  Texture: A measure of the pattern of bright and dark within the {region}.
  Fractal: A measure of how intricate the {region} is at different scales.
  Lacunarity: A measure of how patchy the {region} is at different scales.

classes:
  firstorder:
    10Percentile: ["How bright the darker parts of the {region} are: a tenth of it is darker than this.", intensity]
    90Percentile: ["How bright the brighter parts of the {region} are: a tenth of it is brighter than this.", intensity]
    Energy: The squared brightness, added up over the {region}. It grows with both size and signal strength.
    Entropy: How varied the shades of grey in the {region} are. Higher means more heterogeneous.
    InterquartileRange: ["How widely brightness varies in the {region}, leaving out its darkest and brightest quarters.", intensity]
    Kurtosis: Whether a few spots in the {region} are far brighter or darker than the rest. Higher means more extreme spots.
    Maximum: ["The brightest point in the {region}.", intensity]
    Mean: ["The average brightness of the {region}.", intensity]
    MeanAbsoluteDeviation: ["How far brightness in the {region} strays from its average. Higher means more heterogeneous.", intensity]
    Median: ["The typical brightness of the {region}: half of it is darker, and half brighter.", intensity]
    Minimum: ["The darkest point in the {region}.", intensity]
    Range: ["The difference between the brightest and the darkest point in the {region}.", intensity]
    RobustMeanAbsoluteDeviation: ["How much brightness varies in the {region}, leaving out its darkest and brightest tenths.", intensity]
    RootMeanSquared: ["The overall signal strength in the {region}: an average in which extreme values count more.", intensity]
    Skewness: Whether the unusual parts of the {region} are mainly brighter (above 0) or darker (below 0) than the rest.
    StandardDeviation: ["How much brightness varies in the {region}. Higher means more heterogeneous.", intensity]
    TotalEnergy: The squared brightness, added up over the volume of the {region}. It grows with both size and signal strength.
    Uniformity: How much of the {region} has the same few shades of grey. Higher means more homogeneous.
    Variance: How much brightness varies in the {region}. Higher means more heterogeneous.

  uptake3D:
    SUVmax: ["The highest uptake of tracer at any point in the {region}.", SUV]
    SUVmean: ["The average uptake of tracer in the {region}.", SUV]
    SUVmedian: ["The typical uptake of tracer in the {region}: half of it takes up less, and half more.", SUV]
    SUVpeak: ["The average uptake in the hottest 1 cm³ sphere that is centred in the {region}.", SUV]
    TLG: ["The total uptake of the {region}: its average uptake times its volume.", SUV × cm³]

  shape:
    Compactness1: How compact the {region} is. It is highest, about 0.053, for a ball.
    Compactness2: How compact the {region} is. It is 1 for a ball, and lower for an irregular or drawn-out form.
    Elongation: The width of the {region} over its length. It is 1 if they are equal, and lower if it is drawn out.
    Flatness: The thickness of the {region} over its length. It is 1 for a ball, and lower if it is flat.
    LeastAxisLength: ["The thickness of the {region}, along the shortest of its three main axes.", mm]
    MajorAxisLength: ["The length of the {region}, along the longest of its three main axes.", mm]
    MinorAxisLength: ["The width of the {region}, along the second longest of its three main axes.", mm]
    Maximum2DDiameterSlice: ["The longest diameter of the {region} within one slice, usually axial.", mm]
    Maximum2DDiameterColumn: ["The longest diameter of the {region} within one plane, usually coronal.", mm]
    Maximum2DDiameterRow: ["The longest diameter of the {region} within one plane, usually sagittal.", mm]
    Maximum3DDiameter: ["The longest diameter of the {region} in any direction.", mm]
    MeshVolume: ["The volume of the {region}, within its smoothed surface.", mm³]
    SphericalDisproportion: How far the {region} is from being a ball. It is 1 for a ball, and higher for an irregular form.
    Sphericity: How round the {region} is. It is 1 for a ball, and lower for an irregular or drawn-out form.
    SurfaceArea: ["The area of the surface of the {region}.", mm²]
    SurfaceVolumeRatio: ["The surface of the {region} over its volume. Higher means smaller or more irregular.", per mm]
    VoxelVolume: ["The volume of the {region}, from the count of its voxels.", mm³]

  shape2D:
    Elongation: The width of the {region} over its length, in one slice. It is 1 if they are equal, and lower if it is drawn out.
    MajorAxisLength: ["The length of the {region}, along its longer main axis in the slice.", mm]
    MinorAxisLength: ["The width of the {region}, along its shorter main axis in the slice.", mm]
    MaximumDiameter: ["The longest diameter of the {region} within the slice.", mm]
    MeshSurface: ["The area of the {region}, within its smoothed contour.", mm²]
    Perimeter: ["The length of the contour around the {region}.", mm]
    PerimeterSurfaceRatio: ["The contour of the {region} over its area. Higher means smaller or more irregular.", per mm]
    PixelSurface: ["The area of the {region}, from the count of its pixels.", mm²]
    SphericalDisproportion: How far the {region} is from being a circle. It is 1 for a circle, and higher for an irregular form.
    Sphericity: How round the {region} is. It is 1 for a circle, and lower for an irregular or drawn-out form.

  shape3D:
    volume_mm3: ["The volume of the {region}.", mm³]
    surface_area_mm2: ["The area of the surface of the {region}.", mm²]
    convex_volume_mm3: ["The volume of the {region} with all its hollows filled in, as if wrapped in film.", mm³]
    convex_area_mm2: ["The area of a film wrapped tightly around the {region}.", mm²]
    solidity: How much of a film wrapped around it the {region} fills. Lower means more lobed or hollowed.
    roughness: The surface of the {region} over that of a film wrapped around it. Higher means more folded.
    extent: How much of the box around it the {region} fills. Lower means more irregular or oblique.
    equivalent_diameter_mm: ["The diameter of a ball with the same volume as the {region}.", mm]
    radius_min_mm: ["The shortest distance from the centre of the {region} to its surface.", mm]
    radius_max_mm: ["The longest distance from the centre of the {region} to its surface.", mm]
    radius_mean_mm: ["The average distance from the centre of the {region} to its surface.", mm]
    radius_cv: How much the distance from the centre of the {region} to its surface varies. It is 0 for a ball.
    radius_max_min_ratio: The longest over the shortest distance from the centre of the {region} to its surface. It is 1 for a ball.

  glcm:
    Autocorrelation: How much of the {region} has bright voxels next to bright ones, compared with its darkest part.
    ClusterProminence: Whether the {region} has patches that are far brighter or darker than the rest. Higher means more extreme patches.
    ClusterShade: Whether the patches that stand out in the {region} are mainly bright (above 0) or dark (below 0).
    ClusterTendency: How strongly the {region} falls into brighter and darker patches.
    Contrast: How much neighbouring voxels in the {region} differ, with large jumps counting most. Higher means a harsher texture.
    Correlation: How closely a voxel's brightness in the {region} follows its neighbour's. Near 1 means gradual changes.
    DifferenceAverage: The average step in brightness between neighbouring voxels in the {region}. Higher means a rougher texture.
    DifferenceEntropy: How varied the steps in brightness between neighbouring voxels in the {region} are.
    DifferenceVariance: How much the steps in brightness between neighbouring voxels in the {region} differ in size.
    Id: How alike neighbouring voxels in the {region} are. Higher means a smoother texture.
    Idm: How alike neighbouring voxels in the {region} are, counting mainly near matches. Higher means a smoother texture.
    Idmn: How free the {region} is of large jumps between neighbouring voxels, for its range of brightness. Higher means smoother.
    Idn: How alike neighbouring voxels in the {region} are, for its range of brightness. Higher means smoother.
    Imc1: How well a voxel's brightness in the {region} foretells its neighbour's. It is 0 for pure noise, and lower for an orderly texture.
    Imc2: How well a voxel's brightness in the {region} foretells its neighbour's. It is 0 for pure noise, and near 1 for an orderly texture.
    InverseVariance: How often neighbouring voxels in the {region} differ slightly, rather than much or not at all.
    JointAverage: How bright the {region} is on average, compared with its darkest part.
    JointEnergy: How much the same few pairs of neighbouring shades recur in the {region}. Higher means more homogeneous.
    JointEntropy: How varied the pairs of neighbouring shades in the {region} are. Higher means more heterogeneous.
    MCC: How strongly a voxel's brightness in the {region} depends on its neighbour's, from 0 (not at all) to 1.
    MaximumProbability: How much of the {region} is taken up by its commonest pair of neighbouring shades. Higher means more homogeneous.
    SumAverage: How bright pairs of neighbouring voxels in the {region} are on average, compared with its darkest part.
    SumEntropy: How varied the local brightness is across the {region}. Higher means more heterogeneous.
    SumSquares: How widely the shades of grey in the {region} spread around their average. Higher means more heterogeneous.

  glrlm:
    ShortRunEmphasis: How much the {region} consists of short streaks of one shade. Higher means a finer texture.
    LongRunEmphasis: How much the {region} consists of long streaks of one shade. Higher means a coarser texture.
    LowGrayLevelRunEmphasis: How many of the streaks of one shade in the {region} are near its darkest shade.
    HighGrayLevelRunEmphasis: How bright the streaks of one shade in the {region} are, compared with its darkest part.
    ShortRunLowGrayLevelEmphasis: How much the {region} consists of short, dark streaks.
    ShortRunHighGrayLevelEmphasis: How much the {region} consists of short, bright streaks.
    LongRunLowGrayLevelEmphasis: How much the {region} consists of long, dark streaks.
    LongRunHighGrayLevelEmphasis: How much the {region} consists of long, bright streaks.
    GrayLevelNonUniformity: How much the streaks in the {region} keep to a few shades. It also grows with size.
    GrayLevelNonUniformityNormalized: How much the streaks in the {region} keep to a few shades. Higher means more homogeneous.
    RunLengthNonUniformity: How much the streaks of one shade in the {region} keep to a few lengths. It also grows with size.
    RunLengthNonUniformityNormalized: How much the streaks of one shade in the {region} keep to a few lengths. Higher usually means a finer texture.
    GrayLevelVariance: How much the streaks of one shade in the {region} differ in brightness.
    RunVariance: How much the streaks of one shade in the {region} differ in length.
    RunEntropy: How varied the streaks in the {region} are in length and shade. Higher means more heterogeneous.
    RunPercentage: How often the shade changes from one voxel to the next in the {region}. Higher means a finer texture.

  glszm:
    SmallAreaEmphasis: How many of the patches of one shade in the {region} are small. Higher means a finer texture.
    LargeAreaEmphasis: Whether the {region} has large patches of one shade. Higher means a coarser texture.
    LowGrayLevelZoneEmphasis: How many of the patches of one shade in the {region} are near its darkest shade.
    HighGrayLevelZoneEmphasis: How bright the patches of one shade in the {region} are, compared with its darkest part.
    SmallAreaLowGrayLevelEmphasis: How much the {region} is speckled with small, dark patches.
    SmallAreaHighGrayLevelEmphasis: How much the {region} is speckled with small, bright patches.
    LargeAreaLowGrayLevelEmphasis: Whether the {region} has large, dark patches of one shade.
    LargeAreaHighGrayLevelEmphasis: Whether the {region} has large, bright patches of one shade.
    GrayLevelNonUniformity: How much the patches in the {region} keep to a few shades. It also grows with size.
    GrayLevelNonUniformityNormalized: How much the patches in the {region} keep to a few shades. Higher means more homogeneous.
    SizeZoneNonUniformity: How much the patches of one shade in the {region} keep to a few sizes. It also grows with their number.
    SizeZoneNonUniformityNormalized: How much the patches of one shade in the {region} keep to a few sizes. Higher means more alike in size.
    GrayLevelVariance: How much the patches of one shade in the {region} differ in brightness.
    ZoneVariance: How much the patches of one shade in the {region} differ in size.
    ZoneEntropy: How varied the patches in the {region} are in size and shade. Higher means more heterogeneous.
    ZonePercentage: How many patches of one shade the {region} has for its size. Higher means a finer texture.

  gldm:
    SmallDependenceEmphasis: How much of the {region} is unlike the voxels around it. Higher means a grainier texture.
    LargeDependenceEmphasis: How much of the {region} is like the voxels around it. Higher means a smoother texture.
    LowGrayLevelEmphasis: How much of the {region} is near its darkest shade.
    HighGrayLevelEmphasis: How much of the {region} is far brighter than its darkest part.
    SmallDependenceLowGrayLevelEmphasis: How much of the {region} is both dark and grainy.
    SmallDependenceHighGrayLevelEmphasis: How much of the {region} is both bright and grainy.
    LargeDependenceLowGrayLevelEmphasis: How much of the {region} is both dark and smooth.
    LargeDependenceHighGrayLevelEmphasis: How much of the {region} is both bright and smooth.
    GrayLevelNonUniformity: How much the {region} keeps to a few shades. It also grows with size.
    DependenceNonUniformity: Whether the {region} is equally smooth or grainy throughout. It also grows with size.
    DependenceNonUniformityNormalized: Whether the {region} is equally smooth or grainy throughout. Higher means more alike throughout.
    GrayLevelVariance: How widely the shades of grey in the {region} spread. Higher means more heterogeneous.
    DependenceVariance: How much the {region} mixes smooth parts with grainy ones.
    DependenceEntropy: How varied the {region} is in both shade and smoothness. Higher means more heterogeneous.

  ngtdm:
    Busyness: How rapidly brightness changes from voxel to voxel in the {region}, for its range of shades. It also grows with size.
    Coarseness: How little the voxels in the {region} differ from their surroundings. Higher means smoother, or simply smaller.
    Complexity: How many sharp changes between many different shades the {region} has.
    Contrast: Whether the {region} has both a wide range of shades and sharp local changes.
    Strength: How clearly large, distinct patches stand out in the {region}. It also falls with size.

  binROI3D_Db:
    D: How solidly the {region} fills space; a solid block would have 3. It also rises with size.
    r2: Whether the {region} fills space in the same way at fine and coarse scales; 1 means exactly so.
    se: How much the way in which the {region} fills space differs between fine and coarse scales.
    yint: Mainly the size of the {region}, on a logarithmic scale.

  surfROI3D_Ds:
    D: How intricate the surface of the {region} is. A folded surface scores higher than a smooth one of its size.
    r2: Whether the surface of the {region} is equally intricate at fine and coarse scales; 1 means exactly so.
    se: How much the intricacy of the surface of the {region} differs between fine and coarse scales.
    yint: Mainly the size of the surface of the {region}, on a logarithmic scale.

  grayROI3D_dbc:
    D: How intricate the pattern of bright and dark in the {region} is. Higher means more fine detail.
    r2: Whether the pattern of bright and dark in the {region} is equally intricate at all scales; 1 means exactly so.
    se: How much the intricacy of the pattern of bright and dark in the {region} differs between scales.
    yint: The amount of fine detail in the whole {region}, on a logarithmic scale. It grows with size.

  gray3D_lac_nonoverlap:
    mean: How patchy the brightness of the {region} is. It is 1 if evenly spread, and higher with clumps and gaps.
    slope_loglac_vs_log1s: How quickly the patchiness of the {region} fades when it is viewed at a coarser scale.
    r2: Whether the patchiness of the {region} fades steadily from fine to coarse scales; 1 means exactly so.
    se: How unevenly the patchiness of the {region} fades from fine to coarse scales.
    yint: How patchy the brightness of the {region} is at the finest scale.
