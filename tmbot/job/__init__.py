"""The main job: draft if need be, and take each model through the stages, alone or against a base."""

from tmbot.base.target import Target
from tmbot.config import Config, ModelEntry, Selected, read_config, select_models
from tmbot.job.options import CHECK_ONLY, JobOptions, Need
from tmbot.job.selection import model_in_the_way
from tmbot.job.stages import Job, assess
from tmbot.scorecard import Assessment, Scorecard, Stage, worst_first

__all__ = ["CHECK_ONLY", "JobOptions", "Need", "run_job"]


def run_job(target: Target, options: JobOptions | None = None) -> Scorecard:
    """Raises InputError for a repository that cannot be used, and its subclass NoModelError."""
    options = options or JobOptions()
    assessments = worst_first(_assessments(target, read_config(target.tree), options))
    required = frozenset(stage for stage in Stage if options.need(stage) is Need.REQUIRED)
    url = target.url and target.repository_url()  # for a folder, that would start git
    scorecard = Scorecard(options.name or target.name, assessments, url, required=required)
    if not options.names_commit:
        return scorecard
    return scorecard._replace(repo=target.repository_url(), commit=target.commit())


def _assessments(target: Target, config: Config, options: JobOptions) -> list[Assessment]:
    if options.base:
        from tmbot.job.comparison import assess_changes

        return assess_changes(target, config, options.base, options)
    job = Job(target.tree, config, options)
    if options.drafter and not model_in_the_way(target, config):
        from tmbot.authoring.drafting import Assignment

        assignment = Assignment(target.tree, options.name or target.name, target.url, options.ref)
        draft = options.drafter.draft(assignment, config.severities, options.progress)
        reason = f"the repository has none, and the {draft.generator} generator drafted this one"
        selected = Selected(ModelEntry(draft.model.path), reason)
        return [assess(job, draft.tree, selected)._replace(draft=draft)]
    return [assess(job, target.tree, each) for each in select_models(target.tree, config, target.file)]
