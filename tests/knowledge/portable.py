"""A pack with none of our extra fields, as another program would export it."""


def bike_hire():
    area = {
        "id": "docks",
        "name": "Empty docks",
        "keywords": ["dock"],
        "priority": 1,
        "prompt": "Find shortages in {{QUERY_RESULTS}}.",
    }
    prompts = {
        "base_context": "Operator: {{PROFILE}}",
        "exploration": "Study {{DATASET}} ({{SCHEMA_INFO}}) for {{ANALYSIS_AREAS}}.",
        "recommendations": "Suggest fixes for {{INSIGHTS_DATA}}.",
    }
    fleet = {"type": "integer", "default": None, "$comment": "a.b"}
    return {
        "format": "decisionbox-domain-pack",
        "format_version": 1,
        "pack": {
            "slug": "bike-hire",
            "name": "Bike Hire",
            "categories": [{"id": "city", "name": "City"}],
            "prompts": {"base": prompts, "categories": None},
            "analysis_areas": {"base": [area], "categories": {"city": None}},
            "profile_schema": {"base": {"type": "object", "properties": {"fleet": fleet}}},
        },
    }
