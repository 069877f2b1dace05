"""A project's own metric as an outcome."""

from decisionbox_dagster.model.claim import Scope
from decisionbox_dagster.model.focus import Metric
from decisionbox_dagster.model.schema import Schema
from decisionbox_dagster.scan.plan.layout import Layout
from decisionbox_dagster.scan.plan.targets import NAMED_BY_PROJECT, Target, restating
from decisionbox_dagster.scan.reading import Reader
from decisionbox_dagster.sql.claims.metrics import own_measure
from decisionbox_dagster.sql.claims.units import Units
from decisionbox_dagster.sql.portable import sql


def metric_target(reader: Reader, schema: Schema, layout: Layout, metric: Metric) -> Target:
    """It is run once through the fence first, so that a faulty one costs only itself."""
    measure = own_measure(metric.name, metric.sql, layout.reach, reader.dialect)
    units = Units(Scope(table=layout.table.qualified), schema, reader.dialect)
    figure = units.measure(measure)[0]
    reader.row(units.select(total=sql("SUM(:y)", y=figure)))
    blocked = {
        ref for column in measure.columns for ref in restating(layout.fields[column], layout)
    }
    return Target(measure, NAMED_BY_PROJECT, metric.good, frozenset(blocked))
