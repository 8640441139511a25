// NiiVue can read Zarr, which radnest never gives it. This takes that library's place in the bundle.
module.exports = {};
