"""This module has the viewer's controls for the map of a leading feature, which a trained study offers."""

from functools import partial

from radnest.app.application import App
from radnest.app.jobs.maps import MappedFeature, SceneGrid, ShownMap, features_to_map, map_for_viewer
from radnest.app.viewer.session import Viewer
from radnest.app.widgets.parts import Part, button, piece, row, said
from radnest.report.words import approximately


def features_with_a_map(app: App) -> dict[str, MappedFeature]:
    """Give the features to choose from. There are none unless the study's model is up to date."""
    overview = app.workspace.overview()
    if not (overview.is_trained and overview.outlines):
        return {}
    return app.workspace.ask("features to map", features_to_map)


def way_to_the_maps(app: App) -> list[Part]:
    """Give the button under the leading features that opens the viewer with the first one's map."""
    features = features_with_a_map(app)
    outlines = app.workspace.overview().outlines
    if not features or not outlines:
        return []
    patient = min(card.id for card in outlines.cards if not card.left_out)

    def open_viewer(feature: str) -> None:
        app.workspace.memory.update(viewing=patient, map=feature, came_from=app.place)
        app.go("outlines")

    return [row(button("See where in a tumour these are high", partial(open_viewer, next(iter(features)))))]


def map_legend(app: App, viewer: Viewer, patient: str, feature: str) -> list[Part]:
    """Lay the feature's map over the scan, and give its legend. This may raise NotReadyError."""
    scene = viewer.scene
    affine = scene.ground.scene_affine if scene.ground else None
    grid = SceneGrid(scene.shape, scene.spacing, scene.outline, affine)
    key = (viewer, patient, feature)
    shown: ShownMap = app.panel.ask("map", key, map_for_viewer, app.workspace.path, patient, feature, grid)
    viewer.show_map(shown.levels)
    kernel = " × ".join(approximately(side) for side in shown.kernel_mm)
    words = (
        f"Each voxel shows the feature within {kernel} mm around it, on a scale for this tumour alone. The "
        "model uses one value for the whole region, so the map illustrates the feature and predicts nothing."
    )
    ends = (approximately(shown.low), approximately(shown.high))
    return [piece("map_legend", *ends, template="viewer.html"), said(words, "quiet")]
