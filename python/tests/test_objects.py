"""What a grid is, and the objects on it."""

import pickle

import pytest
from liblife import Grid, Object, Rect

GUN = (
    "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$"
    "11bo3bo$12b2o!"
)


def test_identify_gives_every_field_and_changes_nothing():
    grid = Grid.parse("bo$2bo$3o!")
    found = grid.identify()
    assert str(found) == "c/4 diagonal spaceship of period 4 (glider)"
    assert (found.kind, found.start, found.period, found.motion) == ("spaceship", 0, 4, (1, 1))
    assert (found.population, found.heat) == ((5, 5), 4)
    assert (found.apgcode, found.name) == ("xq4_153", "glider")
    assert grid.generation == 0 and pickle.loads(pickle.dumps(found)) == found


def test_what_does_not_apply_is_none():
    gun, acorn = Grid.parse(GUN).identify(), Grid.parse("bo$3bo$2o2b3o!")
    assert (gun.kind, gun.period, gun.motion, gun.population) == ("gun", 30, (0, 0), None)
    assert (acorn.identify().kind, acorn.identify().motion) == ("mixed", None)
    assert (acorn.identify(5205).kind, acorn.identify(5205).start) == ("unknown", None)
    with pytest.raises(ValueError):
        acorn.identify(-1)


def test_identify_tells_its_progress_and_can_be_stopped():
    def stop(generations):
        assert generations > 0 and grid.generation == 0
        raise KeyError

    grid = Grid.parse("2o$o!", rule="Seeds")
    with pytest.raises(KeyError):
        grid.identify(10**9, stop)


def test_objects_have_places_and_leftovers_have_no_code():
    grid = Grid(20, 40, edges="open")
    grid.paste(Grid.parse("beehive"), 2, 3)
    grid.paste(Grid.parse("b2o$2o$bo!"), 10, 30)
    assert grid.objects() == [
        Object("xs6_696", "beehive", 1, (0, 0), Rect(2, 3, 4, 3), 6),
        Object(None, None, None, None, Rect(10, 30, 3, 3), 5),
    ]


def test_every_large_board_has_a_census():
    unnamed = 0
    for seed in range(5):
        grid = Grid(300, 300)
        grid.randomize(0.37, seed)
        grid.settle()
        unnamed += grid.census()["unnamed"]
        assert sum(found.population for found in grid.objects()) == grid.population
    assert unnamed > 0


def test_a_generations_apgcode_needs_its_rule():
    ship = Grid.parse("2A$2B!", rule="/2/3").identify()
    assert Grid.parse(ship.apgcode, rule="/2/3").identify().apgcode == ship.apgcode
    with pytest.raises(ValueError, match="Generations rule"):
        Grid.parse(ship.apgcode)
    with pytest.raises(ValueError, match="state"):
        Grid.parse("xq1_3_3", rule="/2/3")
