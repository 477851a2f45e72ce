"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

# docs/querying.md describes these. Each joins tables, which makes it read-only on PostgreSQL as well.
VIEWS = {
    "v_findings": """
        SELECT f.id, r.name AS repo, f.verdict, f.state, f."current", o.name AS owner, w.name AS work,
               p.name AS recipient, l.label AS "release", d.log10_p, d.test, d.unit, d.trials, d.hits, d.needed,
               d.after_disclosure, m.disclosed_at AS key_disclosed_at, f.first_seen_at, f.last_seen_at,
               f.raised_in > (SELECT coalesce(max(id), 0) FROM runs
                              WHERE finished_at IS NOT NULL AND id < (SELECT max(id) FROM runs)) AS is_new,
               f.mark_id AS mark, r.identity AS repo_identity, r.web_url AS repo_url
        FROM findings f
        JOIN repositories r ON r.id = f.repository_id
        JOIN works w ON w.id = f.work_id
        JOIN owners o ON o.id = w.owner_id
        JOIN detections d ON d.finding_id = f.id AND d.number = f.detection
        LEFT JOIN releases l ON l.id = d.release_id
        LEFT JOIN marks m ON m.id = f.mark_id
        LEFT JOIN recipients p ON p.id = m.recipient_id""",
    "v_locations": """
        SELECT l.finding_id AS finding, l.commit_id, l.path, l.start_line, l.end_line, l.first_commit, l.at_tip,
               s.after_disclosure
        FROM locations l
        JOIN findings f ON f.id = l.finding_id AND f.detection = l.detection
        JOIN sightings s ON s.finding_id = l.finding_id AND s.function = l.function""",
    "v_decisions": """
        SELECT d.id, d.finding_id AS finding, r.name AS repo, d.state, d.note, d.decided_by, d.decided_at
        FROM decisions d
        JOIN findings f ON f.id = d.finding_id
        JOIN repositories r ON r.id = f.repository_id""",
    "v_authorisations": """
        SELECT a.id, p.name AS recipient, a.pattern, a.owner, a.work, a.note, a.granted_by, a.granted_at,
               a.withdrawn_by, a.withdrawn_at
        FROM authorisations a
        JOIN recipients p ON p.id = a.recipient_id""",
    "v_deliveries": """
        SELECT d.id, o.name AS owner, w.name AS work, p.name AS recipient, l.label AS "release", d.delivered_at,
               d.delivered_by, d.destination, d.written, d.variables, m.id AS mark,
               l.data_digest IS NULL AS key_only, m.parameters, m.disclosed_at AS key_disclosed_at,
               m.extractor, l.source_digest, d.tree_digest
        FROM deliveries d
        JOIN marks m ON m.id = d.mark_id
        JOIN releases l ON l.id = d.release_id
        JOIN works w ON w.id = m.work_id
        JOIN owners o ON o.id = w.owner_id
        LEFT JOIN recipients p ON p.id = m.recipient_id""",
    "v_repos": """
        SELECT r.name AS repo, r.status, r.reason, r.files, r.functions,
               (SELECT count(*) FROM findings f WHERE f.repository_id = r.id AND f."current") AS findings,
               r.checked_at, r.fully_scanned_at, u.id AS run, r.identity AS repo_identity, r.web_url AS repo_url
        FROM repositories r
        JOIN runs u ON u.id = r.run_id""",
    "v_omissions": """
        SELECT r.name AS repo, o.kind, o.path, o.reason, r.identity AS repo_identity
        FROM omissions o
        JOIN repositories r ON r.id = o.repository_id""",
    "v_runs": """
        SELECT u.id, u.started_at, u.finished_at, u.started_by, u.description, u.exit_code,
               count(s.run_id) AS repos,
               count(*) FILTER (WHERE s.status = 'scanned') AS scanned,
               count(*) FILTER (WHERE s.status = 'unchanged') AS unchanged,
               count(*) FILTER (WHERE s.status = 'empty') AS empty,
               count(*) FILTER (WHERE s.status = 'partial') AS "partial",
               count(*) FILTER (WHERE s.status = 'failed') AS failed,
               coalesce(sum(s.raised), 0) AS new_findings
        FROM runs u
        LEFT JOIN scans s ON s.run_id = u.id
        GROUP BY u.id""",
}


def upgrade() -> None:
    op.create_table(
        "contents",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("compressed", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_contents"),
    )
    op.create_table(
        "extractors",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("weights", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_extractors"),
    )
    op.create_table(
        "owners",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_owners"),
        sa.UniqueConstraint("name", name="uq_owners_name"),
    )
    op.create_table(
        "recipients",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_recipients"),
        sa.UniqueConstraint("name", name="uq_recipients_name"),
    )
    op.create_table(
        "runs",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("started_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("started_by", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=False),
        sa.Column("finished_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("exit_code", sa.Integer(), nullable=True),
        sa.PrimaryKeyConstraint("id", name="pk_runs"),
    )
    op.create_table(
        "authorisations",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("recipient_id", sa.Integer(), nullable=False),
        sa.Column("pattern", sa.Text(), nullable=False),
        sa.Column("owner", sa.Text(), nullable=True),
        sa.Column("work", sa.Text(), nullable=True),
        sa.Column("note", sa.Text(), nullable=True),
        sa.Column("granted_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("granted_by", sa.Text(), nullable=False),
        sa.Column("withdrawn_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("withdrawn_by", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["recipient_id"], ["recipients.id"], name="fk_authorisations_recipient_id"),
        sa.PrimaryKeyConstraint("id", name="pk_authorisations"),
    )
    op.create_table(
        "repositories",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("identity", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("web_url", sa.Text(), nullable=True),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("files", sa.Integer(), nullable=False),
        sa.Column("functions", sa.Integer(), nullable=False),
        sa.Column("refs_digest", sa.Text(), nullable=True),
        sa.Column("registry_digest", sa.Text(), nullable=True),
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("checked_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("fully_scanned_at", sa.DateTime(timezone=True), nullable=True),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name="fk_repositories_run_id"),
        sa.PrimaryKeyConstraint("id", name="pk_repositories"),
        sa.UniqueConstraint("identity", name="uq_repositories_identity"),
    )
    op.create_index("ix_repositories_name", "repositories", ["name"])
    op.create_table(
        "works",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("owner_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["owner_id"], ["owners.id"], name="fk_works_owner_id"),
        sa.PrimaryKeyConstraint("id", name="pk_works"),
        sa.UniqueConstraint("owner_id", "name", name="uq_works_owner_id"),
    )
    op.create_table(
        "marks",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("work_id", sa.Integer(), nullable=False),
        sa.Column("recipient_id", sa.Integer(), nullable=True),
        sa.Column("extractor", sa.Text(), nullable=False),
        sa.Column("parameters", sa.Boolean(), nullable=False),
        sa.Column("key", sa.LargeBinary(), nullable=False),
        sa.Column("commitment", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("disclosed_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("disclosed_by", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["extractor"], ["extractors.digest"], name="fk_marks_extractor"),
        sa.ForeignKeyConstraint(["recipient_id"], ["recipients.id"], name="fk_marks_recipient_id"),
        sa.ForeignKeyConstraint(["work_id"], ["works.id"], name="fk_marks_work_id"),
        sa.PrimaryKeyConstraint("id", name="pk_marks"),
        sa.UniqueConstraint("commitment", name="uq_marks_commitment"),
    )
    op.create_index("ix_marks_work_id", "marks", ["work_id"])
    op.create_table(
        "omissions",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("repository_id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["repository_id"], ["repositories.id"], name="fk_omissions_repository_id"),
        sa.PrimaryKeyConstraint("id", name="pk_omissions"),
    )
    op.create_index("ix_omissions_repository_id", "omissions", ["repository_id"])
    op.create_table(
        "releases",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("work_id", sa.Integer(), nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("extractor", sa.Text(), nullable=False),
        sa.Column("source_digest", sa.Text(), nullable=False),
        sa.Column("data_digest", sa.Text(), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(["extractor"], ["extractors.digest"], name="fk_releases_extractor"),
        sa.ForeignKeyConstraint(["work_id"], ["works.id"], name="fk_releases_work_id"),
        sa.PrimaryKeyConstraint("id", name="pk_releases"),
    )
    op.create_index("ix_releases_work_id", "releases", ["work_id"])
    op.create_table(
        "scans",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("repository_id", sa.Integer(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("files", sa.Integer(), nullable=False),
        sa.Column("functions", sa.Integer(), nullable=False),
        sa.Column("raised", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["repository_id"], ["repositories.id"], name="fk_scans_repository_id"),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name="fk_scans_run_id"),
        sa.PrimaryKeyConstraint("run_id", "repository_id", name="pk_scans"),
    )
    op.create_table(
        "deliveries",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("mark_id", sa.Integer(), nullable=False),
        sa.Column("release_id", sa.Integer(), nullable=False),
        sa.Column("delivered_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("delivered_by", sa.Text(), nullable=False),
        sa.Column("destination", sa.Text(), nullable=False),
        sa.Column("tree_digest", sa.Text(), nullable=False),
        sa.Column("variables", sa.Integer(), nullable=False),
        sa.Column("written", sa.Boolean(), nullable=False),
        sa.Column("receipt", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["mark_id"], ["marks.id"], name="fk_deliveries_mark_id"),
        sa.ForeignKeyConstraint(["release_id"], ["releases.id"], name="fk_deliveries_release_id"),
        sa.PrimaryKeyConstraint("id", name="pk_deliveries"),
    )
    op.create_index("ix_deliveries_mark_id", "deliveries", ["mark_id"])
    op.create_table(
        "findings",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("repository_id", sa.Integer(), nullable=False),
        sa.Column("work_id", sa.Integer(), nullable=False),
        sa.Column("mark_id", sa.Integer(), nullable=True),
        sa.Column("verdict", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("authorisation_id", sa.Integer(), nullable=True),
        sa.Column("current", sa.Boolean(), nullable=False),
        sa.Column("detection", sa.Integer(), nullable=False),
        sa.Column("first_seen_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("last_seen_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("raised_in", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["authorisation_id"], ["authorisations.id"], name="fk_findings_authorisation_id"),
        sa.ForeignKeyConstraint(["mark_id"], ["marks.id"], name="fk_findings_mark_id"),
        sa.ForeignKeyConstraint(["raised_in"], ["runs.id"], name="fk_findings_raised_in"),
        sa.ForeignKeyConstraint(["repository_id"], ["repositories.id"], name="fk_findings_repository_id"),
        sa.ForeignKeyConstraint(["work_id"], ["works.id"], name="fk_findings_work_id"),
        sa.PrimaryKeyConstraint("id", name="pk_findings"),
    )
    op.create_index("ix_findings_mark_id", "findings", ["mark_id"])
    op.create_index("ix_findings_raised_in", "findings", ["raised_in"])
    op.create_index("ix_findings_repository_id", "findings", ["repository_id"])
    op.create_index("ix_findings_work_id", "findings", ["work_id"])
    op.create_table(
        "decisions",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("finding_id", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("note", sa.Text(), nullable=True),
        sa.Column("decided_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("decided_by", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["finding_id"], ["findings.id"], name="fk_decisions_finding_id"),
        sa.PrimaryKeyConstraint("id", name="pk_decisions"),
    )
    op.create_index("ix_decisions_finding_id", "decisions", ["finding_id"])
    op.create_table(
        "detections",
        sa.Column("finding_id", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("detected_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("after_disclosure", sa.Boolean(), nullable=False),
        sa.Column("release_id", sa.Integer(), nullable=True),
        sa.Column("test", sa.Text(), nullable=False),
        sa.Column("unit", sa.Text(), nullable=False),
        sa.Column("log10_p", sa.Double(), nullable=False),
        sa.Column("correction", sa.BigInteger(), nullable=False),
        sa.Column("trials", sa.Integer(), nullable=False),
        sa.Column("hits", sa.Integer(), nullable=False),
        sa.Column("needed", sa.Integer(), nullable=False),
        sa.Column("scores", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["finding_id"], ["findings.id"], name="fk_detections_finding_id"),
        sa.ForeignKeyConstraint(["release_id"], ["releases.id"], name="fk_detections_release_id"),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name="fk_detections_run_id"),
        sa.PrimaryKeyConstraint("finding_id", "number", name="pk_detections"),
    )
    op.create_table(
        "locations",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("finding_id", sa.Text(), nullable=False),
        sa.Column("detection", sa.Integer(), nullable=False),
        sa.Column("file", sa.Integer(), nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("start_line", sa.Integer(), nullable=False),
        sa.Column("end_line", sa.Integer(), nullable=False),
        sa.Column("commit_id", sa.Text(), nullable=True),
        sa.Column("first_commit", sa.Text(), nullable=True),
        sa.Column("at_tip", sa.Boolean(), nullable=False),
        sa.Column("function", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["finding_id"], ["findings.id"], name="fk_locations_finding_id"),
        sa.PrimaryKeyConstraint("id", name="pk_locations"),
    )
    op.create_index("ix_locations_finding_id", "locations", ["finding_id"])
    op.create_table(
        "saved_files",
        sa.Column("finding_id", sa.Text(), nullable=False),
        sa.Column("detection", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("tested", sa.Boolean(), nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("commit_id", sa.Text(), nullable=True),
        sa.Column("content", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["content"], ["contents.digest"], name="fk_saved_files_content"),
        sa.ForeignKeyConstraint(["finding_id"], ["findings.id"], name="fk_saved_files_finding_id"),
        sa.PrimaryKeyConstraint("finding_id", "detection", "position", name="pk_saved_files"),
    )
    op.create_table(
        "sightings",
        sa.Column("finding_id", sa.Text(), nullable=False),
        sa.Column("function", sa.Text(), nullable=False),
        sa.Column("after_disclosure", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["finding_id"], ["findings.id"], name="fk_sightings_finding_id"),
        sa.PrimaryKeyConstraint("finding_id", "function", name="pk_sightings"),
    )
    for name, query in VIEWS.items():
        op.execute(f"CREATE VIEW {name} AS {query}")
