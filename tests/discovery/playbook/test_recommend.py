from itertools import product
from typing import get_args

import pytest

from decisionbox_dagster.discovery.playbook.areas import area_of, project_areas
from decisionbox_dagster.discovery.playbook.recommend import MAX_RECOMMENDATIONS, recommend
from decisionbox_dagster.discovery.playbook.summary import summarise
from decisionbox_dagster.knowledge.packs.library import INSTALLED, built_in_pack
from decisionbox_dagster.model.analysis import Together
from decisionbox_dagster.model.claim import Kind
from decisionbox_dagster.model.insight import Insight
from decisionbox_dagster.model.project import AreaPrompt, Project, WarehouseConfig
from tests.discovery.playbook.findings import finding, measure

GENERAL = built_in_pack("general")


def estimate(insight):
    [action] = recommend([insight], GENERAL)
    return action.expected_impact.estimated_improvement


def test_a_finding_becomes_steps_with_a_computed_impact():
    insight = finding()
    [action] = recommend([insight], GENERAL)
    assert action.title == "Cut returns of orders where region is “Nordics”"
    assert action.related_insight_ids == [insight.id]
    assert (action.priority, action.segment_size, len(action.actions)) == (2, 4210, 3)
    assert action.expected_impact.estimated_improvement == (
        "About 380 fewer returned orders a year if this segment matched the rest"
    )
    assert "18.0% against 9.0%" in action.expected_impact.reasoning
    assert recommend([insight], GENERAL) == [action]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"days": 730}, "About 190 fewer returned orders a year if"),
        ({"days": 30}, "About 380 fewer returned orders in 30 days if"),
        ({"days": None}, "About 380 fewer returned orders if"),
        ({"kind": "change"}, "About 380 fewer returned orders a year if it went back"),
        ({"kind": "spike", "days": 100}, "About 380 more returned orders than usual, in that one"),
        ({"direction": "down", "excess": -50}, "About 50 fewer returned orders a year than at"),
        ({"good": None}, "18.0% against 9.0%; no saving"),
        ({"explained_by": ["orders.category"]}, "18.0% against 9.0%; no saving"),
        ({"status": "unverified"}, "Not estimated"),
    ],
)
def test_the_impact_says_no_more_than_the_evidence(changes, expected):
    assert estimate(finding(**changes)).startswith(expected)


@pytest.mark.parametrize("column", ["spend", "rating"])
def test_no_total_for_what_nobody_controls_or_what_does_not_add_up(column):
    poorer = finding(measure(column), by="households.income", direction="down", good="up")
    assert "no saving is estimated" in estimate(poorer)


def test_a_fall_in_money_is_totalled():
    fall = finding(measure("revenue", "sum"), kind="change", direction="down", good="up")
    assert estimate(fall).startswith("About 380 more in revenue a year")


@pytest.mark.parametrize("status", ["rejected", "error"])
def test_no_action_from_a_finding_that_did_not_pass(status):
    assert recommend([finding(status=status)], GENERAL) == []


def test_two_regions_with_the_same_trouble_share_an_action():
    found = [finding(), finding(group="Iberia"), finding(by="products.category", group="Shoes")]
    regions, shoes = recommend(found, GENERAL)
    assert regions.related_insight_ids == [found[0].id, found[1].id]
    assert "orders where region is “Iberia”" in regions.description
    assert shoes.related_insight_ids == [found[2].id]


def test_the_most_urgent_are_kept():
    minor = [finding(by=f"orders.c{n}", severity="low") for n in range(20)]
    urgent = finding(severity="critical")
    actions = recommend([*minor, urgent], GENERAL)
    assert len(actions) == MAX_RECOMMENDATIONS
    assert actions[0].related_insight_ids == [urgent.id]


def test_a_value_that_looks_like_a_variable_stays_text():
    [action] = recommend([finding(group=r"{{DATE}} \1")], GENERAL)
    assert action.title.endswith(r"“{{DATE}} \1”")


@pytest.mark.parametrize("slug", list(INSTALLED))
def test_every_sort_of_finding_gets_an_area_and_a_filled_play(slug):
    pack = built_in_pack(slug)
    found = [
        finding(measure(column), kind=kind, good=good)
        for kind, good, column in product(get_args(Kind), ["up", "down", None], ["zzz", "revenue"])
    ]
    for insight in [*found, Insight(name="No claim", description="")]:
        [action] = recommend([insight], pack)
        assert "{{" not in action.model_dump_json(include={"title", "description", "actions"})
        assert area_of(insight, pack.areas()) in {area.id for area in pack.areas()}


@pytest.mark.parametrize(
    ("insight", "area"),
    [
        (finding(), "operations"),
        (finding(kind="quality"), "data_quality"),
        (finding(measure("Umsatz")), "revenue"),
        (finding(measure("isChurned", "rate")), "customers"),
        (finding(measure("depth"), table="main.wells", by="wells.rock"), "patterns"),
    ],
)
def test_areas(insight, area):
    assert area_of(insight, GENERAL.areas()) == area


def test_a_project_may_add_areas_and_turn_them_off():
    prompts = GENERAL.project_prompts()
    prompts.analysis_areas["revenue"].enabled = False
    prompts.analysis_areas["wells"] = AreaPrompt(keywords=["depth"], is_custom=True)
    project = Project(name="p", warehouse=WarehouseConfig(provider="duckdb"), prompts=prompts)
    areas = project_areas(project, GENERAL)
    assert "revenue" not in [area.id for area in areas]
    assert area_of(finding(measure("depth")), areas) == "wells"
    assert area_of(finding(kind="quality"), areas) == "data_quality"


def test_the_summary_counts_what_held_and_what_did_not():
    found = [
        finding(),
        finding(status="rejected"),
        finding(kind="quality"),
        finding(status="error"),
    ]
    summary = summarise(found, [], coverage="Tested 9.", queries_executed=3)
    assert summary.text == (
        "1 finding held up in the warehouse. 1 finding could not be checked. "
        "1 lead failed the check. There is 1 note on the data. Tested 9."
    )


def test_an_empty_summary_says_how_much_was_tested():
    summary = summarise([], [], coverage="Tested 9.", queries_executed=3)
    assert (summary.text, summary.key_findings) == ("Nothing stood out. Tested 9.", None)


def test_a_business_analysis_gets_its_own_play_and_no_promised_saving():
    insight = finding()
    insight.claim.analysis = Together()
    [action] = recommend([insight], built_in_pack("ecommerce"))
    assert action.title == f"Try offering these together: {insight.name}"
    assert action.expected_impact.estimated_improvement == "Not estimated"
