import pytest

from tests.support.zlib import Zlib


@pytest.fixture
def zlib(tmp_path):
    return Zlib.copy_to(tmp_path)
