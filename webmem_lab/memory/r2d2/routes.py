"""Paths as routines that an agent can run, and what their replays say about the edges."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...records import Action, Item, Observation, Parameter, Routine, Step
from ..values import goal_values, identifier
from .graph import Edge, StateGraph
from .search import Path, Search

PREFIX = "route:"  # of an item's id, which goes on with the keys of its edges


def route(search: Search, path: Path, taken: Sequence[str] = ()) -> Item | None:
    """The path up to the first edge that the agent must take for itself. None if that leaves no other page."""
    graph = search.graph
    edges = [graph.edges[key] for key in path.edges]
    count = next((at for at, edge in enumerate(edges) if not search.replayable(edge)), len(edges))
    if not count:
        return None
    actions: list[Action] = []
    parameters: dict[str, Parameter] = {}
    cues = {value.text: value.cue for value in goal_values(search.goal)}
    for edge in edges[:count]:
        wanted = edge.routine.parameters
        values = search.arguments(edge) or [parameter.example for parameter in wanted]
        for parameter, value in zip(wanted, values, strict=True):
            name = identifier(parameter.name, [known.name for known in parameters.values()])
            parameters.setdefault(value, Parameter(name, value, cues.get(value, parameter.cue)))
        actions += edge.routine.bind(*(f"{{{parameters[value].name}}}" for value in values))
    name = identifier(f"go to {graph.label(edges[count - 1].target)}", taken)
    text = f"Route to {graph.label(path.node)}: {'; '.join(action.describe() for action in actions)}."
    if rest := edges[count:]:
        text += f" It stops there. Choose the rest yourself; an earlier task went on: {'; '.join(map(str, rest))}."
    score = search.confidence(path) * min(edge.trust for edge in edges[:count])
    routine = Routine(name, tuple(actions), tuple(parameters.values()), "route")
    return Item(text, score, edges[count - 1].episode, PREFIX + ",".join(path.edges[:count]), routine=routine)


def expected(graph: StateGraph, item: Item, done: int, page: Observation) -> bool:
    """Each edge must end on its kind of page. A menu may open over any page: its next target is the test of it."""
    edge = next((edge for edge, end in _ends(graph, item) if end == done), None)
    if not edge or graph.nodes[edge.source].kind == graph.nodes[edge.target].kind:
        return True
    return graph.pages.kind(page) == graph.nodes[edge.target].kind


def blame(graph: StateGraph, step: Step) -> None:
    """If the step ran a route that broke, the edge where it broke loses trust."""
    ran = (item for item in step.recall if item.id in step.used and item.id.startswith(PREFIX))
    item = next((item for item in ran if item.routine and item.routine.name == step.action.name), None)
    if not item or not step.routine_end.startswith("stopped"):
        return
    for edge, end in _ends(graph, item):
        last = step.moves[end - 1] if end <= len(step.moves) else None
        if not last or last.failed or not last.after or not expected(graph, item, end, last.after):
            edge.broke += 1
            return


def _ends(graph: StateGraph, item: Item) -> Iterator[tuple[Edge, int]]:
    """The route's edges, each with the number of actions done at its end."""
    done = 0
    for key in item.id.removeprefix(PREFIX).split(","):
        if key not in graph.edges:
            return
        done += len(graph.edges[key].routine.actions)
        yield graph.edges[key], done
