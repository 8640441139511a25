"""Feature maps, which give each voxel the value that a feature has in the small cube of voxels around it.

That cube is the voxel's *kernel*. `mapping.py` is the way in. It cuts out a few thousand kernels at a time
(`kernels.py`), counts what is in each (`counting.py`), and applies the formula that measures whole regions.
"""
