"""HTML pages from this package's templates. All that goes into one is escaped."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from isogloss.workspace.storage import Location, written


def write_page(template: str, target: Location, **values: Any) -> Location:
    environment = Environment(
        loader=PackageLoader("isogloss.report.html", "."), autoescape=True, undefined=StrictUndefined
    )
    page = environment.get_template(template).render(values)
    with written(target) as file:
        file.write_text(page, encoding="utf-8")
    return target
