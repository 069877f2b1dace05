"""Which steps an area's analysis reads."""

from decisionbox_dagster.agent import tokens
from decisionbox_dagster.agent.picker import pick
from decisionbox_dagster.model.logs import ExplorationStep
from decisionbox_dagster.model.pack import Area

AREA = Area(id="mine", name="Mine", keywords=["refund"], prompt="{{QUERY_RESULTS}}")


def step(number, area="other", purpose="Sales"):
    ids = dict.fromkeys(["project_id", "discovery_id", "run_id", "key"], "")
    texts = {"query_purpose": purpose, "query": "SELECT 1", "query_result": "{}"}
    return ExplorationStep(**ids, **texts, step=number, area_id=area)


def test_own_steps_keywords_and_near_steps_are_picked():
    steps = [step(1, "mine"), step(2, purpose="Refunds by month"), step(3), step(4)]

    picked = pick(AREA, steps, {1: 0.0, 2: 0.1, 3: 0.4, 4: 0.29}, 10_000)

    assert [(each.step, each.score, each.source) for each in picked.selected] == [
        (1, 1.0, "exact_match"),
        (2, 0.55, "exact_match"),
        (3, 0.4, "vector"),
    ]
    assert [(each.step, each.reason) for each in picked.dropped] == [(4, "below_min_score")]


def test_the_farthest_go_first_beyond_24_or_the_room():
    steps = [step(number) for number in range(1, 31)]
    nearness = {each.step: 1 - each.step / 100 for each in steps}

    roomy, tight = (pick(AREA, steps, nearness, room) for room in (10_000, 200))

    assert [each.step for each in roomy.selected] == [*range(1, 25)]
    assert 0 < tokens.count(tight.block) <= 200
    assert [each.step for each in tight.selected + tight.dropped] == [*range(1, 31)]
    assert {each.reason for each in tight.dropped} == {"over_budget"}
