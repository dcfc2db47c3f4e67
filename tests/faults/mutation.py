"""Mutate the example adapter in every way, and see that each mutant fails: `python -m tests.faults.mutation`.

A survivor is equivalent only if it is listed in `EQUIVALENT`, and gives the example's very bits on every fixture.
"""

import argparse
import ast
import copy
import sys
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import conjcheck
from conjcheck.adapters import example
from conjcheck.fixtures.store import FixtureSet
from conjcheck.harness.adapter.capabilities import capabilities_of
from conjcheck.harness.display import jsonable
from conjcheck.harness.examiner import Examiner
from conjcheck.harness.transport.connection import InProcess
from conjref.tasks import run_tasks

TREE = ast.parse(Path(example.__file__).read_text(encoding="utf-8"))
OPERATORS = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
}
CONFUSED = [
    ("alpha", "beta"),
    ("shape", "rate"),
    ("rate", "scale"),
    ("variance", "precision"),
    ("variance", "sd"),
    ("covariance", "precision"),
    ("kappa", "df"),
    ("kappa", "shape"),
    ("prior", "known"),
    ("new_shape", "shape"),
    ("new_rate", "rate"),
    ("n", "kappa"),
    ("n", "d"),
    ("mean", "gap"),
    ("sum", "mean"),
    ("log", "sqrt"),
    ("pi", "e"),
]
SWAPS = {name: [a if name == b else b for a, b in CONFUSED if name in (a, b)] for pair in CONFUSED for name in pair}

# These choose among ways to compute one number, so many of their mutants are right too.
NUMERICAL_HELPERS = {"log_gamma_rest", "log_factorial_rest", "deviance", "log_det_growth"}

# Each changes only the sign of a difference that is then multiplied by itself.
EQUIVALENT = {
    "summarise: data - mean -> mean - data",
    "update_location: mean - prior.mean -> prior.mean - mean",
    "vector_evidence: mean - prior.mean -> prior.mean - mean",
    "mean_evidence: mean - prior.mean -> prior.mean - mean",
    "variance_posterior: data - known.mean -> known.mean - data",
    "variance_evidence: data - known.mean -> known.mean - data",
}


@dataclass(frozen=True)
class Mutant:
    position: int  # of the node, in the order of ast.walk
    choice: int
    line: int
    name: str  # "function: before -> after"

    def adapter(self):
        tree = copy.deepcopy(TREE)
        node = list(ast.walk(tree))[self.position]
        new = changes(node)[self.choice]
        node.__class__, node.__dict__ = type(new), vars(ast.copy_location(new, node))
        namespace = {"__name__": "mutant"}
        exec(compile(ast.fix_missing_locations(tree), "mutant", "exec"), namespace)
        return namespace["adapter"]


def changes(node):
    match node:
        case ast.BinOp(left, op, right):
            found = [ast.BinOp(left, other(), right) for other in OPERATORS.get(type(op), [])]
            found += [ast.BinOp(right, op, left)] * isinstance(op, ast.Sub | ast.Div)
            return found + [copy.copy(left), copy.copy(right)] * isinstance(op, ast.Add | ast.Sub | ast.Mult | ast.Div)
        case ast.UnaryOp(ast.USub(), operand):
            return [copy.copy(operand)]
        case ast.Constant(bool(flag)):
            return [ast.Constant(not flag)]
        case ast.Constant(int(value) | float(value)):
            return [ast.Constant(value + 1), ast.Constant(value - 1)]
        case ast.Constant(str(key)):
            return [ast.Constant(other) for other in SWAPS.get(key, [])]
        case ast.Attribute(value, attribute, ast.Load()):
            return [ast.Attribute(value, other, ast.Load()) for other in SWAPS.get(attribute, [])]
        case ast.Name(name, ast.Load()):
            return [ast.Name(other, ast.Load()) for other in SWAPS.get(name, [])]
    return []


def mutants():
    owners = {}  # the innermost function around each node of a body
    for function in (node for node in ast.walk(TREE) if isinstance(node, ast.FunctionDef)):
        body = [statement for statement in function.body if not isinstance(statement, ast.FunctionDef)]
        owners |= {node: function.name for statement in body for node in ast.walk(statement)}
    owners = {node: name for node, name in owners.items() if name not in NUMERICAL_HELPERS}
    parents = {child: node for node in ast.walk(TREE) for child in ast.iter_child_nodes(node)}
    found = []
    for position, node in enumerate(ast.walk(TREE)):
        for choice, new in enumerate(changes(node) if node in owners else []):
            context = "" if isinstance(node, ast.BinOp) else f" in {ast.unparse(parents[node])}"
            name = f"{owners[node]}: {ast.unparse(node)} -> {ast.unparse(new)}{context}"
            found.append(Mutant(position, choice, node.lineno, name))
    return found


def examiners(adapter):
    connection = InProcess(adapter)
    capabilities = capabilities_of(connection.greet())
    return {name: Examiner(capability, capabilities, connection) for name, capability in capabilities.items()}


@cache
def benign(operation):
    return [case for case in FixtureSet().cases(operation) if case.kind == "benign"]


def outcomes(examiner):
    return examiner.ask_all(list(filter(examiner.can_ask, benign(examiner.op.id))))


@cache
def lines_run():
    """The lines of the example that each operation goes through."""
    lines = {}

    def trace(frame, event, argument):
        if frame.f_code.co_filename == example.__file__:
            lines.setdefault(name, set()).add(frame.f_lineno)
            return trace
        return None

    outer = sys.gettrace()
    for name, examiner in examiners(example.adapter).items():  # noqa: B007  (`trace` reads the name)
        sys.settrace(trace)
        try:
            outcomes(examiner)
        finally:
            sys.settrace(outer)
    return lines


def fate(mutant):
    """The benign cases come first only to save time: a whole run asks them too."""
    adapter, reached = mutant.adapter(), [name for name, lines in lines_run().items() if mutant.line in lines]
    every = examiners(adapter)
    for name in reached:
        if failed := [outcome.verdict for outcome in outcomes(every[name]) if outcome.failed]:
            return "wrong" if "wrong" in failed else failed[0]
    results = conjcheck.run(adapter, only=reached, examples=20, isolate=False)
    if failing := [result.verdict for result in results.operations.values() if result.gate == "fails"]:
        return failing[0]
    original = examiners(example.adapter)
    same = all(answers(every[name]) == answers(original[name]) for name in reached)
    return "equivalent" if same and mutant.name in EQUIVALENT else "survived"


def answers(examiner):
    return [jsonable(examiner.value(case.inputs)) for case in FixtureSet().cases(examiner.op.id)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1)
    every = mutants()
    fates = run_tasks(fate, every, jobs=parser.parse_args().jobs)
    print(f"{len(every)} mutants: {dict(Counter(fates))}")
    for mutant, end in zip(every, fates, strict=True):
        if end in ("equivalent", "survived"):
            print(f"  {end}: {mutant.name}")
    return "survived" in fates


if __name__ == "__main__":
    sys.exit(main())
