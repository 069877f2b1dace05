from datetime import timedelta

from decisionbox_dagster.knowledge.memory import previous_context
from decisionbox_dagster.model.discovery import Discovery
from decisionbox_dagster.model.feedback import Feedback
from decisionbox_dagster.model.ids import now
from tests.discovery.playbook.findings import finding


def test_the_previous_context_is_bounded_and_keeps_old_comments(store):
    for week in range(7):
        insights = [
            finding(name=f"week {week} " + f"{n} " * 500) for n in range(6 + 50 * (week == 2))
        ]
        day = now() + timedelta(weeks=week)
        store.discoveries.save(
            Discovery(id=str(week), project_id="p", insights=insights, discovery_date=day)
        )
    about = {"project_id": "p", "discovery_id": "0", "target_type": "insight", "target_id": "0"}
    store.feedback.put(Feedback(**about, rating="dislike", comment="Known\nsince May."))

    heading, comment, *rest = previous_context(store, "p").splitlines()
    assert (heading, comment[-18:]) == ("Readers' feedback:", '"Known since May."')
    reported = [line for line in rest if line.startswith("- ")]
    assert (len(reported), max(map(len, reported))) == (40, 402)
    assert {line[7] for line in reported} == set("23456")
    assert previous_context(store, "another") == ""
