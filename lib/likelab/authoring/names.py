"""Which names a piece of code takes from the notebook around it, and which it leaves there."""

from __future__ import annotations

import ast

_SCOPES = (
    ast.FunctionDef,
    ast.Lambda,
    ast.ListComp,
    ast.SetComp,
    ast.DictComp,
    ast.GeneratorExp,
)


def bound(node: ast.AST) -> set[str]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return {node.name}
    if isinstance(node, ast.alias):
        return {node.asname or node.name.partition(".")[0]}
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        return {node.id}
    if isinstance(node, ast.arg):
        return {node.arg}
    return set() if isinstance(node, _SCOPES) else _bound_inside(node)


def free(node: ast.AST) -> set[str]:
    if isinstance(node, ast.Name):
        return {node.id} if isinstance(node.ctx, ast.Load) else set()
    if isinstance(node, ast.Module | ast.For):
        names = free(node.iter) if isinstance(node, ast.For) else set()
        known = bound(node.target) if isinstance(node, ast.For) else set()
        for statement in node.body:
            names |= free(statement) - known
            known |= bound(statement)
        return names
    names = set().union(*map(free, ast.iter_child_nodes(node)))
    if isinstance(node, ast.AugAssign):
        return names | bound(node.target)
    return names - _bound_inside(node) if isinstance(node, _SCOPES) else names


def _bound_inside(node: ast.AST) -> set[str]:
    return set().union(*map(bound, ast.iter_child_nodes(node)))
