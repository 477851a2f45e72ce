"""The registry's tables. A change here needs a migration in `alembic/`, and a test holds the two equal."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    false,
)

from registry.db.columns import AnyText, Moment

REVISION = "0004"
"""The newest migration. Naming it here spares every query the import of alembic."""
VERSION_TABLE = "scanner_version"

# SQLite can alter only the constraints that have a name.
metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_name)s",
    }
)


def _id() -> Column[int]:
    return Column("id", Integer, primary_key=True)


def _required(name: str, kind: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


# What was delivered.

owners = Table("owners", metadata, _id(), _required("name", AnyText, unique=True))

works = Table(
    "works",
    metadata,
    _id(),
    _required("owner_id", ForeignKey("owners.id")),
    _required("name", AnyText),
    UniqueConstraint("owner_id", "name"),
)

recipients = Table("recipients", metadata, _id(), _required("name", AnyText, unique=True))

# A delivered mark outlives the model that made it, so the registry keeps each extractor whole.
extractors = Table(
    "extractors",
    metadata,
    Column("digest", Text, primary_key=True),
    _required("weights", LargeBinary),
)

# A delivery reuses the undisclosed mark of its work, recipient, extractor, `parameters` and format, if there is one.
marks = Table(
    "marks",
    metadata,
    _id(),
    _required("work_id", ForeignKey("works.id"), index=True),
    Column("recipient_id", ForeignKey("recipients.id")),  # none for the owner's own release
    _required("extractor", ForeignKey("extractors.digest")),
    _required("parameters", Boolean),
    _required("key", LargeBinary),
    _required("commitment", Text, unique=True),  # names the key without telling it
    _required("created_at", Moment),
    Column("disclosed_at", Moment),
    Column("disclosed_by", AnyText),
    _required("format", Integer, server_default="1"),
)

releases = Table(
    "releases",
    metadata,
    _id(),
    _required("work_id", ForeignKey("works.id"), index=True),
    _required("label", AnyText),
    _required("extractor", ForeignKey("extractors.digest")),
    _required("source_digest", Text),
    Column("data_digest", Text),
    _required("created_at", Moment),
    Column("data", LargeBinary),  # fingerprints and weights; none with --key-only
    _required("format", Integer, server_default="1"),
    _required("light", Boolean, server_default=false()),
    # No receipt commits to the next four, and a release of format 1 starts without them.
    Column("paths", JSON),  # of the files in `data`, in order
    Column("excluded", JSON),  # the numbers of the files in `data` that a later --exclude took back
    Column("naming", LargeBinary),  # from `match.first_names.naming_of`: how the source named its variables
    Column("screen", LargeBinary),  # from `screen_data`; none with --key-only
)

deliveries = Table(
    "deliveries",
    metadata,
    _id(),
    _required("mark_id", ForeignKey("marks.id"), index=True),
    _required("release_id", ForeignKey("releases.id")),
    _required("delivered_at", Moment),
    _required("delivered_by", AnyText),
    _required("destination", AnyText),
    _required("tree_digest", Text),
    _required("variables", Integer),
    _required("written", Boolean),  # the row comes first, so a crash leaves this false
    _required("receipt", Text),
)

# Receipts never change, so a renamed mark's last row here states the names that it must have.
renamings = Table(
    "renamings",
    metadata,
    _id(),
    _required("mark_id", ForeignKey("marks.id")),
    _required("work", AnyText),
    Column("recipient", AnyText),
    _required("renamed_at", Moment),
    _required("renamed_by", AnyText),
)

# What was scanned.

runs = Table(
    "runs",
    metadata,
    _id(),
    _required("started_at", Moment),
    _required("started_by", AnyText),
    _required("description", AnyText),
    Column("finished_at", Moment),  # none while it runs, and if it was cut short
    Column("exit_code", Integer),
)

repositories = Table(
    "repositories",
    metadata,
    _id(),
    _required("identity", AnyText, unique=True),  # the same however a list spells it
    _required("name", AnyText, index=True),  # as last listed, less credentials
    Column("web_url", AnyText),
    _required("status", Text),
    Column("reason", AnyText),
    _required("files", Integer),
    _required("functions", Integer),
    Column("refs_digest", Text),
    Column("registry_digest", Text),
    _required("run_id", ForeignKey("runs.id")),
    _required("checked_at", Moment),
    Column("fully_scanned_at", Moment),
    Column("depth", Text),  # of the last scan that read it
    _required("screened", Integer, server_default="0"),  # blobs
    _required("new_after_run", Integer, server_default="0"),  # its findings are new if a later run raised them
    Column("forgotten_at", Moment),
    Column("forgotten_by", AnyText),
)

# The files that a repository's last scan left out.
omissions = Table(
    "omissions",
    metadata,
    _id(),
    _required("repository_id", ForeignKey("repositories.id"), index=True),
    _required("kind", Text),  # unread or skipped
    _required("path", AnyText),
    _required("reason", AnyText),
    Column("content", Text),  # the id of its blob, or of the archive that holds it
)

# Unread files that leave a repository `scanned`, wherever they lie.
acceptances = Table(
    "acceptances",
    metadata,
    _id(),
    _required("content", Text),
    _required("path", AnyText),  # one that it had when it was accepted
    Column("note", AnyText),
    _required("accepted_at", Moment),
    _required("accepted_by", AnyText),
    Column("withdrawn_at", Moment),
    Column("withdrawn_by", AnyText),
)

scans = Table(
    "scans",
    metadata,
    Column("run_id", ForeignKey("runs.id"), primary_key=True),
    Column("repository_id", ForeignKey("repositories.id"), primary_key=True),
    _required("status", Text),
    Column("reason", AnyText),
    _required("files", Integer),
    _required("functions", Integer),
    _required("raised", Integer),  # findings that appeared or grew
)

# What was found.

authorisations = Table(
    "authorisations",
    metadata,
    _id(),
    _required("recipient_id", ForeignKey("recipients.id")),
    _required("pattern", AnyText),
    Column("owner", AnyText),  # none for any
    Column("work", AnyText),
    Column("note", AnyText),
    _required("granted_at", Moment),
    _required("granted_by", AnyText),
    Column("withdrawn_at", Moment),
    Column("withdrawn_by", AnyText),
)

# One for each repository and mark, or for each repository and work if the verdict is `copy`. Never deleted.
findings = Table(
    "findings",
    metadata,
    Column("id", Text, primary_key=True),
    _required("repository_id", ForeignKey("repositories.id"), index=True),
    _required("work_id", ForeignKey("works.id"), index=True),
    Column("mark_id", ForeignKey("marks.id"), index=True),
    _required("verdict", Text),
    _required("state", Text),
    Column("authorisation_id", ForeignKey("authorisations.id")),  # if a pattern set the state
    _required("current", Boolean),
    _required("detection", Integer),  # the number of the one that stands for it
    _required("first_seen_at", Moment),
    _required("last_seen_at", Moment),
    _required("raised_in", ForeignKey("runs.id"), index=True),  # the last run in which it appeared or grew
)

# Each distinct unit of code that gave a finding. Earlier ones stay, since the code may shrink or vanish.
detections = Table(
    "detections",
    metadata,
    Column("finding_id", ForeignKey("findings.id"), primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    _required("digest", Text),
    _required("run_id", ForeignKey("runs.id")),
    _required("detected_at", Moment),
    _required("after_disclosure", Boolean),
    Column("release_id", ForeignKey("releases.id")),
    _required("test", Text),
    _required("unit", AnyText),
    _required("log10_p", Double),
    _required("correction", BigInteger),
    _required("trials", Integer),
    _required("hits", Integer),
    _required("needed", Integer),  # the hits that proof takes
    _required("scores", JSON),  # the points of every mark that took the same trials, by its id
    _required("points_needed", Integer, server_default="0"),
    _required("points_possible", Integer, server_default="0"),
    _required("spelling_trials", Integer, server_default="0"),  # these two are counted in `trials` and `hits` too
    _required("spelling_hits", Integer, server_default="0"),
)

# The releases that fit a detection's code as well as its `release_id` does, that one included.
fitting_releases = Table(
    "fitting_releases",
    metadata,
    Column("finding_id", ForeignKey("findings.id"), primary_key=True),
    Column("detection", Integer, primary_key=True, autoincrement=False),
    Column("release_id", ForeignKey("releases.id"), primary_key=True),
)

# Of files that are the same, only the first has rows here. `v_locations` adds those in `repeated_files`.
locations = Table(
    "locations",
    metadata,
    _id(),
    _required("finding_id", ForeignKey("findings.id"), index=True),
    _required("detection", Integer),
    _required("file", Integer),  # its position in `saved_files`
    _required("path", AnyText),
    _required("start_line", Integer),
    _required("end_line", Integer),
    Column("commit_id", Text),  # none in a plain folder, and for an uncommitted file
    Column("first_commit", Text),
    _required("at_tip", Boolean),
    _required("function", Text),  # a name-blind hash
    _required("form", Text, server_default="source"),
    Column("first_commit_author", AnyText),  # these two as the repository states them
    Column("first_commit_date", Moment),
)

# A file that has the content and the locations of an earlier one.
repeated_files = Table(
    "repeated_files",
    metadata,
    Column("finding_id", ForeignKey("findings.id"), primary_key=True),
    Column("detection", Integer, primary_key=True, autoincrement=False),
    Column("same_as", Integer, primary_key=True, autoincrement=False),  # with `file`, a position in `saved_files`
    Column("file", Integer, primary_key=True, autoincrement=False),
    _required("path", AnyText),
    Column("commit_id", Text),
)

# Every function that a finding ever held. One that is not here reopens it.
sightings = Table(
    "sightings",
    metadata,
    Column("finding_id", ForeignKey("findings.id"), primary_key=True),
    Column("function", Text, primary_key=True),
    _required("after_disclosure", Boolean),
)

contents = Table(
    "contents",
    metadata,
    Column("digest", Text, primary_key=True),  # SHA-256 of the file
    _required("compressed", LargeBinary),
)

# The evidence of a detection: the files of its unit in the order tested, then any others that hold a location.
saved_files = Table(
    "saved_files",
    metadata,
    Column("finding_id", ForeignKey("findings.id"), primary_key=True),
    Column("detection", Integer, primary_key=True, autoincrement=False),
    Column("position", Integer, primary_key=True, autoincrement=False),
    _required("tested", Boolean),
    _required("path", AnyText),
    Column("commit_id", Text),
    _required("content", ForeignKey("contents.digest")),
)

decisions = Table(
    "decisions",
    metadata,
    _id(),
    _required("finding_id", ForeignKey("findings.id"), index=True),
    _required("state", Text),
    Column("note", AnyText),
    _required("decided_at", Moment),
    _required("decided_by", AnyText),
)
