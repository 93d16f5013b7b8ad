"""HTML pages from this package's templates. All that goes into one is escaped."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from isogloss.workspace.storage import Location, written


def rendered(template: str, **values: Any) -> str:
    environment = Environment(
        loader=PackageLoader("isogloss.report.html", "."), autoescape=True, undefined=StrictUndefined
    )
    return environment.get_template(template).render(values)


def write_page(template: str, target: Location, **values: Any) -> Location:
    page = rendered(template, **values)
    with written(target) as file:
        file.write_text(page, encoding="utf-8")
    return target
