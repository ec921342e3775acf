"""The tables of fields in the SDK's reference, which the site's editor also completes from."""

import re

import pytest

from arena.contest.web.manual import sdk_fields
from uno_sdk import Action, Card, Round, Rules, View


@pytest.fixture(scope="module")
def names():
    hands = ["R2 RS G7", "W B1 B2"]
    position = Round.from_position(Rules(), hands=hands, top="Y4", seat=1, scores=[120, 45])
    position.apply("W:R")
    return {"view": position.view(0), "card": Card.parse("RS"), "action": Action.parse("W:G")}


@pytest.mark.parametrize("field", sdk_fields(), ids="{0[owner]}.{0[name]}".format)
def test_each_fields_type_and_example_are_true(names, field):
    own = f"{field['owner']}.{field['name']}"
    expression, _, example = field["example"].rpartition(" is ")
    shown = re.sub(r"<\w+\.\w+: ('\w+')>", r"\1", repr(eval(expression or own, names)))
    assert shown.replace("'", '"') == example
    value = eval(own, names)
    kinds = {"None"} if value is None else {kind.__name__ for kind in type(value).__mro__}
    stated = re.findall(r"\w+", field["type"].partition("[")[0])
    assert callable(value) if stated == ["method"] else kinds & {*stated}


def test_every_field_of_a_view_is_listed():
    listed = {field["name"] for field in sdk_fields() if field["owner"] == "view"}
    assert {name for name in dir(View) if name[0] != "_"} - {"bot"} <= listed
