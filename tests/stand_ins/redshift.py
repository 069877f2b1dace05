"""A stand-in for the Redshift Data API. moto's answers every statement with the same rows."""

import base64
import json
from uuid import uuid4

from tests.stand_ins.jobs import Job
from tests.stand_ins.web import reply

CATALOGUE = (
    "CREATE VIEW svv_tables AS FROM information_schema.tables",
    "CREATE VIEW svv_columns AS FROM information_schema.columns",
)
TYPES = {"decimal": "numeric", "date": "date", "timestamp[us]": "timestamp"}
TYPES |= {"timestamp": "timestamptz", "list": "super"}
FIELDS = {bool: "booleanValue", int: "longValue", float: "doubleValue"}


class Redshift:
    def __init__(self, database):
        self.database, self.jobs, self.submitted = database, {}, []

    def __call__(self, request):
        signature, body = request.headers["Authorization"], json.loads(request.data)
        if "Credential=WRONG" in signature:
            return reply({"__type": "UnrecognizedClientException", "message": "Bad token."}, 400)
        action = request.headers["X-Amz-Target"].split(".")[1]
        if action == "ExecuteStatement":
            self.submitted.append(body | {"signature": signature})
            name = str(uuid4())
            self.jobs[name] = Job(self.database, body["Sql"], "redshift")
            return reply({"Id": name})
        job = self.jobs[body["Id"]]
        if action == "CancelStatement":
            job.cancel()
            return reply({"Status": True})
        if action == "DescribeStatement":
            if job.is_alive() or not job.error:
                return reply({"Status": "STARTED" if job.is_alive() else "FINISHED"})
            return reply({"Status": "ABORTED" if job.cancelled else "FAILED", "Error": job.error})
        start = int(body.get("NextToken", 0))
        page = zip(
            *(c[start : start + job.page].to_pylist() for c in job.rows.columns), strict=True
        )
        more = {"NextToken": str(start + job.page)} if start + job.page < len(job.rows) else {}
        columns = [{"name": each.name, "typeName": type_name(each)} for each in job.rows.schema]
        records = [[field(value) for value in row] for row in page]
        return reply({"ColumnMetadata": columns, "Records": records, **more})


def type_name(column):
    return next((name for start, name in TYPES.items() if str(column.type).startswith(start)), "")


def field(value):
    if value is None:
        return {"isNull": True}
    if isinstance(value, bytes):
        return {"blobValue": base64.b64encode(value).decode()}
    if type(value) in FIELDS:
        return {FIELDS[type(value)]: value}
    return {"stringValue": str(value).replace("+00:00", "+00")}
