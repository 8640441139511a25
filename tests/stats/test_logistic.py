import numpy as np
import pytest

from radnest.stats.logistic import fit_logistic


def test_matches_glm(from_r, binary):
    design = np.column_stack([np.ones(160), *(binary[name] for name in ("x1", "x2", "sex", "age"))])
    coefficients, hessian = fit_logistic(design, binary["y"])
    assert coefficients == pytest.approx(from_r["logistic"]["coef"], rel=1e-6)
    assert np.diag(np.linalg.inv(hessian)) ** 0.5 == pytest.approx(from_r["logistic"]["se"], rel=1e-4)


def test_separated_classes_need_a_penalty():
    design, y = np.array([[-2.0], [-1], [1], [2]]), np.array([0, 0, 1, 1])
    assert np.isnan(fit_logistic(design, y)[0]).all()
    assert fit_logistic(design, y, penalty=1e-6)[0] > 5


def test_any_penalty_keeps_a_separated_fit_finite():
    for seed in range(40):
        random = np.random.default_rng(seed)
        x = random.normal(size=(40, random.integers(1, 30))) ** (1 + 2 * (seed % 2))
        design, y = np.column_stack([x, np.ones(40)]), x[:, 0] > np.median(x[:, 0])
        beta, _ = fit_logistic(design, 1 * y, penalty=np.append(np.full(x.shape[1], 1e-6), 0))
        assert ((design @ beta > 0) == y).mean() > 0.9
