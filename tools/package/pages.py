"""Fits the manual to a reader who has the archive, and no checkout."""

import re
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
# What stands between the README's introduction and this heading is for a checkout.
STATUS = "## Where it stands"


def rewrite_readme(readme: Path, first_steps: Path) -> None:
    text = readme.read_text()
    introduction, rest = text[: text.index("```")], text[text.index(STATUS) :]
    readme.write_text(f"{introduction}{first_steps.read_text()}\n{rest}")


def unlink_sources(page: Path, root: Path) -> None:
    """A link to a file that is not packed becomes its path."""

    def replace(link: re.Match[str]) -> str:
        target = (page.parent / link[2]).resolve()
        if target.exists() or not target.is_relative_to(root):
            return link[0]
        source = target.relative_to(root)
        return f"{link[1]} (`{source}` in the source)" if (CHECKOUT / source).exists() else link[0]

    page.write_text(re.sub(r"\[([^][]*)\]\(([^)#\s]+)[^)\s]*\)", replace, page.read_text()))


def fit_pages(root: Path, first_steps: Path) -> None:
    rewrite_readme(root / "README.md", first_steps)
    for page in root.rglob("*.md"):
        unlink_sources(page, root.resolve())
