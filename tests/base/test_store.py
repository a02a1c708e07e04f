from dataclasses import dataclass

import pytest

from lithoscope.errors import UsageError
from lithoscope.store import Damaged, Store


@dataclass(frozen=True)
class First:
    depth_cm: int
    pictures: dict[int, bytes]


@dataclass(frozen=True)
class Second:
    depth_m: float
    pictures: dict[int, bytes]


def in_metres(fields):
    return fields | {"depth_m": fields["depth_cm"] / 100}


both_forms = pytest.mark.parametrize("packed", [False, True])


@both_forms
def test_an_old_record_is_migrated_and_a_newer_one_refused(tmp_path, packed):
    old, new = Store(tmp_path, First, packed=packed), Store(tmp_path, Second, [in_metres], packed=packed)
    old.put("a", First(250, {1: b"\xff"}))
    assert (new.keys(), new.get("a"), new.get("b")) == (["a"], Second(2.5, {1: b"\xff"}), None)
    new.put("a", new.get("a"))
    with pytest.raises(UsageError, match="Upgrade Lithoscope"):
        old.recall("a")


@both_forms
def test_a_damaged_record_is_named(tmp_path, packed, caplog):
    store = Store(tmp_path, First, packed=packed)
    store.path("a").write_bytes(store.encode(First(250, {}))[:-2])
    with pytest.raises(Damaged, match="is damaged"):
        store.get("a")
    assert store.recall("a") is None and str(store.path("a")) in caplog.text
