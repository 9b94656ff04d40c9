"""A* over the state graph, and the ranking of the paths that it finds."""

from __future__ import annotations

import heapq
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import networkx as nx

from ...models.mind import Mind, render, reply_field
from ...records import Action, Observation, Routine
from ..values import guess_arguments, without_values
from .graph import Edge, StateGraph

HERE = "(here)"  # the node of a page that the graph does not know
HEURISTIC_SCALE = 12.0  # h, in actions, of a node with no promise
BATCH = 25  # nodes in one call of the heuristic
CANDIDATES = 12  # paths in one call of the ranker
LEAST_TRUST = 0.25


@dataclass(frozen=True)
class Path:
    node: str
    edges: tuple[str, ...]
    cost: float
    fit: float = 0.0  # how likely its last page is the one that the request needs


def a_star(
    usable: nx.DiGraph, start: str, heuristic: Callable[[list[str]], Sequence[float]], expansions: int
) -> list[Path]:
    """The cheapest known path to each node that it expands, in the order of f = g + h.

    The goal node is not known beforehand, which networkx's A* needs, so the search ends with its budget.
    """
    frontier = [(0.0, 0.0, start, tuple[str, ...]())]
    expanded: dict[str, Path] = {}
    while frontier and len(expanded) < expansions:
        _, g, node, edges = heapq.heappop(frontier)
        if node not in expanded:
            expanded[node] = Path(node, edges, g)
            fresh = [neighbour for neighbour in usable[node] if neighbour not in expanded]
            for neighbour, h in zip(fresh, heuristic(fresh), strict=True):
                cost = g + usable[node][neighbour]["weight"]
                heapq.heappush(frontier, (cost + h, cost, neighbour, (*edges, usable[node][neighbour]["key"])))
    return list(expanded.values())


class Search:
    """One request against the graph as it stands. Each node is estimated once."""

    def __init__(self, graph: StateGraph, goal: str, page: Observation, mind: Mind, expansions: int) -> None:
        self.graph, self.goal, self.mind = graph, goal, mind
        self._arguments: dict[Routine, tuple[str, ...] | None] = {}
        self.usable, self.start = self.ways(page)
        self.promise: dict[str, float] = {}
        self.expanded = a_star(self.usable, self.start, self.heuristic, expansions)

    def ways(self, page: Observation) -> tuple[nx.DiGraph, str]:
        """The cheapest edge between each two nodes that is no write, and the page's node."""
        start = state if (state := self.graph.pages.state(page)) in self.graph.nodes else HERE
        usable = nx.DiGraph()
        usable.add_node(start)

        def offer(source: str, key: str, cost: float) -> None:
            known = usable.get_edge_data(source, target := self.graph.edges[key].target)
            if source != target and (not known or cost < known["weight"]):
                usable.add_edge(source, target, key=key, weight=cost)

        on_page = {(element.role, element.name) for element in page.elements}
        for key, edge in self.graph.edges.items():
            if edge.mode == "write" or edge.trust < LEAST_TRUST:
                continue
            runs, first = self.replayable(edge), edge.routine.actions[0].target
            offer(edge.source, key, edge.cost(runs and (edge.source != start or bool(self.actions(edge)[0].on(page)))))
            if edge.site_wide and first and (first.role, first.name) in on_page:
                offer(start, key, edge.cost(runs) + 0.1)  # a menu leads on from any page that has it
        return usable, start

    def arguments(self, edge: Edge) -> tuple[str, ...] | None:
        """The goal's values for the edge's parameters, if it spells them out."""
        if edge.routine not in self._arguments:
            self._arguments[edge.routine] = guess_arguments(edge.routine, self.goal, self.mind.encoder)
        return self._arguments[edge.routine]

    def actions(self, edge: Edge) -> tuple[Action, ...]:
        return edge.routine.bind(*values) if (values := self.arguments(edge)) else edge.routine.actions

    def replayable(self, edge: Edge) -> bool:
        """A model brings its own arguments. The local agent has only those that the goal spells out."""
        return edge.mode == "replay" and (bool(self.mind.model) or self.arguments(edge) is not None)

    def heuristic(self, nodes: list[str]) -> list[float]:
        """h: large where the wanted page is unlikely to be at or beyond the node."""
        if new := [node for node in nodes if node not in self.promise]:
            if self.mind.model:
                # A call costs more than its lines, so the nodes that would be asked about next fill it up.
                queue = list(new)
                for node in queue:  # networkx's `bfs_layers` would give the prompt another order in each process
                    queue.extend([ahead for ahead in self.usable[node] if ahead not in queue])
                near = (node for node in queue if node not in {*self.promise, self.start})
                new = list(islice(near, -(-len(new) // BATCH) * BATCH))
            for at in range(0, len(new), BATCH):
                batch = new[at : at + BATCH]
                lines = [self._outlook(node) for node in batch]
                self.promise |= self._estimate("heuristic", lines, {node: self._beyond(node) for node in batch})
        return [HEURISTIC_SCALE * (1 - self.promise[node]) for node in nodes]

    @cached_property
    def ranked(self) -> list[Path]:
        """The best path to each kind of page, the likeliest first."""
        best: dict[str, Path] = {}
        found = [path for path in self.expanded if path.node != HERE]
        for path in sorted(found, key=lambda path: (-self._fits[path.node], path.cost)):
            best.setdefault(self.graph.nodes[path.node].kind, path)
        paths = sorted(best.values(), key=lambda path: -max(self._fits[path.node], self._asked(path.node)))[:CANDIDATES]
        lines = [f"{self._about(path.node)}\n   Path: {self.describe(path)}" for path in paths]
        fits = self._estimate("ranker", lines, {path.node: self._fits[path.node] for path in paths}) if paths else {}
        return sorted((Path(p.node, p.edges, p.cost, fits[p.node]) for p in paths), key=lambda p: (-p.fit, p.cost))

    def confidence(self, path: Path) -> float:
        """A path's fit, plus its lead over the best other page: of two that fit alike, neither is sure."""
        rival = max((other.fit for other in self.ranked if other.node != path.node), default=path.fit)
        return min(max(2 * path.fit - rival, 0), 1)

    def describe(self, path: Path) -> str:
        return "; ".join(str(self.graph.edges[key]) for key in path.edges) or "stay on the first page"

    def _estimate(self, role: str, lines: Sequence[str], local: Mapping[str, float]) -> dict[str, float]:
        """The model's marks out of 10 where it gives them, and the encoder's estimates otherwise."""
        prompt = render(__file__, role, goal=self.goal, lines=lines)
        if not self.mind.model:
            self.mind.read(role, "\n".join([self.goal, *lines]))
            return dict(local)
        reply = self.mind.ask(role, prompt)
        marks = [re.match(r"\d+(\.\d+)?", reply_field(reply, f"P{at}")) for at in range(1, len(lines) + 1)]
        return {n: min(float(mark[0]) / 10, 1) if mark else local[n] for n, mark in zip(local, marks, strict=True)}

    @cached_property
    def _fits(self) -> dict[str, float]:
        """Locally, a node fits by the requests that succeeded there, and less surely by what it shows."""
        encoder, nodes = self.mind.encoder, self.graph.nodes
        goal = encoder.encode([self.goal, without_values(self.goal)])
        texts = list({text: 0 for node in nodes.values() for text in (node.name, node.summary, *node.served)})
        cosine = dict(zip(texts, (encoder.encode(texts) @ goal.T).max(axis=1).clip(0, 1).tolist(), strict=True))
        looks = {name: (cosine[node.name] + cosine[node.summary]) / 2 for name, node in nodes.items()}
        return {name: fit(looks[name], [cosine[text] for text in node.served]) for name, node in nodes.items()}

    def _beyond(self, node: str) -> float:
        """The local heuristic sees what a model is shown: the node, and where its edges lead."""
        return max([self._fits[node], *(0.9 * self._fits[ahead] for ahead in self.usable[node])])

    def _asked(self, node: str) -> float:
        return self.promise.get(node, 1.0) if self.mind.model else 0.0

    def _about(self, name: str) -> str:
        node = self.graph.nodes[name]
        served = "".join(f' Served: "{request[:100]}".' for request in node.served[-2:])
        return f"{self.graph.label(name)} ({node.summary}).{served}"

    def _outlook(self, name: str) -> str:
        ahead = dict.fromkeys(self.graph.label(node) for node in self.usable[name])
        return f"{self._about(name)} Leads to: {', '.join(islice(ahead, 12)) or 'nothing known'}."


def fit(looks: float, requests: Sequence[float]) -> float:
    """From the goal's cosines with what a page shows and with the requests that it served: 1 needs a like request."""
    votes = [0.7**at * cosine**3 for at, cosine in enumerate(heapq.nlargest(4, requests))]
    return 1 - math.prod(1 - vote for vote in (0.9 * looks, *votes))
