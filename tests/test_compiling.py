import numpy as np
from scipy.stats import chisquare

from radnest.compiling import draw, kernel, random_stream, uniform


def test_the_stream_is_splitmix64():
    stream = np.zeros(1, dtype=np.uint64)
    published = [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F]
    assert [uniform(stream) for _ in published] == [(bits >> 11) / 2**53 for bits in published]


def test_every_order_is_drawn_equally_often():
    stream = random_stream(0)
    orders = [[draw(items, at, stream) for at in range(4)] for items in np.tile(np.arange(4), (2400, 1))]
    counts = np.unique(orders, axis=0, return_counts=True)[1]
    assert len(counts) == 24
    assert chisquare(counts).pvalue > 0.01


def test_a_kernel_runs_where_no_cache_can_be_written(monkeypatch):
    def refuse(self):
        raise PermissionError

    def double(value):
        return 2 * value

    monkeypatch.setattr("numba.core.caching._CacheLocator.ensure_cache_path", refuse)
    assert kernel(double)(4) == 8
