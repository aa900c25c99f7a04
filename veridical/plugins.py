"""What a check of your own needs. docs/checks.md shows how to write one."""

from veridical.guard.checks.own import AnswerView, Check, CheckResult, QuestionView, SceneView

__all__ = ["AnswerView", "Check", "CheckResult", "QuestionView", "SceneView"]
