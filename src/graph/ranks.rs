//! Edges, and ranks that rise along every one of them. Nothing here recurses.

use std::collections::HashSet;

use super::Id;
use crate::error::{Result, ensure, try_push};

/// Why an edge exists.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    /// The target reads what the source writes.
    Data,
    /// The target overwrites what the source reads or writes. This orders them, but triggers nothing.
    Order,
    Link,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Edge {
    /// The other end.
    pub node: Id,
    pub cause: Cause,
}

#[derive(Default)]
struct Vertex {
    rank: u32,
    /// The last search that came by.
    mark: u64,
    /// Outgoing, then incoming, in the order they were made.
    edges: [Vec<Edge>; 2],
}

const OUT: usize = 0;
const IN: usize = 1;

#[derive(Default)]
pub struct Edges {
    vertices: Vec<Vertex>,
    links: HashSet<(Id, Id)>,
    /// Nodes whose links may lead to too low a rank. Lifting waits until ranks are needed, as doing it for each link
    /// would take quadratic time on a chain that is linked from its end.
    unlifted: Vec<Id>,
    searches: u64,
    steps: usize,
}

impl Edges {
    #[inline(always)]
    pub fn rank(&self, node: Id) -> u32 {
        self.vertices[node as usize].rank
    }

    #[inline(always)]
    pub fn outgoing(&self, node: Id) -> &[Edge] {
        &self.vertices[node as usize].edges[OUT]
    }

    pub fn incoming(&self, node: Id) -> &[Edge] {
        &self.vertices[node as usize].edges[IN]
    }

    /// Whether there is an edge. It looks through the shorter of the two lists.
    pub fn joins(&self, from: Id, to: Id) -> bool {
        let (outgoing, incoming) = (self.outgoing(from), self.incoming(to));
        let (edges, other) = if outgoing.len() < incoming.len() { (outgoing, to) } else { (incoming, from) };
        edges.iter().any(|edge| edge.node == other)
    }

    /// Whether searching for cycles has cost more since the last lift than another would. Valid ranks spare most
    /// searches.
    pub fn lifting_pays(&self) -> bool {
        self.steps > 4 * self.vertices.len()
    }

    fn list(&mut self, node: Id, direction: usize) -> &mut Vec<Edge> {
        &mut self.vertices[node as usize].edges[direction]
    }

    /// Adds the next node, with one edge from each of `sources`.
    pub fn add_node(&mut self, sources: &[Edge]) -> Result {
        let (node, mut vertex) = (self.vertices.len() as Id, Vertex::default());
        self.vertices.try_reserve(1)?;
        vertex.edges[IN].try_reserve_exact(sources.len())?;
        sources.iter().try_for_each(|source| self.list(source.node, OUT).try_reserve(1))?;
        for source in sources {
            vertex.rank = vertex.rank.max(self.rank(source.node) + 1);
            vertex.edges[IN].push(*source);
            self.list(source.node, OUT).push(Edge { node, ..*source });
        }
        self.vertices.push(vertex);
        Ok(())
    }

    pub fn link(&mut self, from: Id, to: Id) -> Result {
        if self.links.contains(&(from, to)) {
            return Ok(());
        }
        let rises = self.rank(from) < self.rank(to);
        let cycle = from == to || (!(rises && self.unlifted.is_empty()) && self.reaches(to, from)?);
        ensure!(!cycle, NDX_STATUS_BAD_GRAPH, "a link from node {from} to node {to} would close a cycle");
        self.links.try_reserve(1)?;
        self.list(from, OUT).try_reserve(1)?;
        self.list(to, IN).try_reserve(1)?;
        if !rises {
            try_push(&mut self.unlifted, from)?;
        }
        self.links.insert((from, to));
        self.list(from, OUT).push(Edge { node: to, cause: Cause::Link });
        self.list(to, IN).push(Edge { node: from, cause: Cause::Link });
        Ok(())
    }

    pub fn unlink(&mut self, from: Id, to: Id) -> Result {
        ensure!(self.links.remove(&(from, to)), NDX_STATUS_BAD_GRAPH, "there is no link from node {from} to node {to}");
        self.list(from, OUT).retain(|edge| *edge != Edge { node: to, cause: Cause::Link });
        self.list(to, IN).retain(|edge| *edge != Edge { node: from, cause: Cause::Link });
        Ok(())
    }

    /// Searches from both ends, an edge at a time, so that the cost is that of the smaller side.
    fn reaches(&mut self, from: Id, to: Id) -> Result<bool> {
        self.searches += 2;
        let (marks, mut stacks) = ([self.searches - 1, self.searches], [Vec::new(), Vec::new()]);
        try_push(&mut stacks[OUT], (from, 0)).and(try_push(&mut stacks[IN], (to, 0)))?;
        (self.vertices[from as usize].mark, self.vertices[to as usize].mark) = marks.into();
        for direction in [OUT, IN].into_iter().cycle() {
            self.steps += 1;
            match self.advance(&mut stacks[direction], direction, marks[direction])? {
                Visit::Exhausted => break,
                Visit::Entered { earlier_mark } if earlier_mark == marks[1 - direction] => return Ok(true),
                _ => {}
            }
        }
        Ok(false)
    }

    /// Takes one step of a depth-first search, whose stack holds nodes and how many of their edges it has followed.
    fn advance(&mut self, stack: &mut Vec<(Id, usize)>, direction: usize, mark: u64) -> Result<Visit> {
        let Some((node, followed)) = stack.last_mut() else { return Ok(Visit::Exhausted) };
        let Some(&Edge { node: next, .. }) = self.list(*node, direction).get(*followed) else {
            let node = *node;
            stack.pop();
            return Ok(Visit::Left(node));
        };
        *followed += 1;
        let earlier_mark = std::mem::replace(&mut self.vertices[next as usize].mark, mark);
        if earlier_mark != mark {
            try_push(stack, (next, 0))?;
        }
        Ok(Visit::Entered { earlier_mark })
    }

    #[inline(always)]
    pub fn needs_lifting(&self) -> bool {
        !self.unlifted.is_empty()
    }

    /// Lifts everything downstream of the new links, in topological order, so that each node is above the last of
    /// its sources however many paths lead to it.
    pub fn lift(&mut self) -> Result {
        self.searches += 1;
        let (mut finished, mut stack) = (Vec::new(), Vec::new());
        for index in 0..self.unlifted.len() {
            let root = self.unlifted[index];
            if std::mem::replace(&mut self.vertices[root as usize].mark, self.searches) != self.searches {
                try_push(&mut stack, (root, 0))?;
            }
            while !stack.is_empty() {
                if let Visit::Left(node) = self.advance(&mut stack, OUT, self.searches)? {
                    try_push(&mut finished, node)?;
                }
            }
        }
        for node in finished.into_iter().rev() {
            for index in 0..self.outgoing(node).len() {
                let (above, target) = (self.rank(node) + 1, self.outgoing(node)[index].node);
                self.vertices[target as usize].rank = self.rank(target).max(above);
            }
        }
        self.unlifted.clear();
        self.steps = 0;
        Ok(())
    }
}

enum Visit {
    Entered { earlier_mark: u64 },
    Left(Id),
    Exhausted,
}
