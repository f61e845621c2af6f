//! Op graphs: nodes that are planned once, and commits that run them in rank order.

mod commit;
mod dot;
mod fusion;
mod memory;
mod queue;
mod ranks;
mod spans;

use self::fusion::Group;
use self::memory::Memory;
use self::queue::Queue;
use self::ranks::{Cause, Edges};
use crate::array::{Address, Arena, View};
use crate::engine::{Pass, Program};
use crate::error::{Result, ensure, try_box};
use crate::ops::Entry;
use crate::ragged::Call;

type Id = u32;

const MAX_NODES: usize = i32::MAX as usize;

/// A host's function and its argument. Only the host's side of a commit knows how to call it.
#[derive(Clone, Copy)]
pub struct Callback {
    pub function: Address,
    pub user: Address,
}

/// What a node does. Its references, though `'static`, are into the graph's arenas.
#[derive(Clone, Copy)]
enum Work {
    /// With the ops of its steps.
    Chain(&'static Program<'static>, &'static [Entry]),
    Ragged(&'static Call<'static>),
    Callback(Callback),
}

struct Node {
    work: Work,
    /// A chain's own passes.
    planned: &'static [Pass<'static>],
    /// What it runs: those, or its whole fused group's if it is the last of one, or else nothing.
    passes: &'static [Pass<'static>],
    /// Whether a later node of its fused group does its work.
    is_skipped: bool,
    has_run: bool,
}

pub struct Graph {
    nodes: Vec<Node>,
    edges: Edges,
    queue: Queue,
    memory: Memory,
    /// Whether fused groups must be formed anew before the next commit.
    regroup: bool,
    is_committing: bool,
    formed: Vec<Group>,
    /// The groups of the last commit, if they have been formed anew since.
    former: Option<Vec<Group>>,
    /// Holds the plans of the fused groups.
    groups: Box<Arena>,
    /// Holds everything that describes the nodes.
    arena: Box<Arena>,
}

/// Lends a graph's arena for as long as the graph keeps it.
fn lasting(arena: &Arena) -> &'static Arena {
    // SAFETY: the arena is boxed, so it never moves, and what borrows from it is private to the graph, has no
    // destructor, and is dropped with it or overwritten before it is next used.
    unsafe { &*std::ptr::from_ref(arena) }
}

fn plan(program: &Program<'static>, arena: &'static Arena) -> Result<&'static [Pass<'static>]> {
    let mut passes = arrayvec::ArrayVec::<Pass, 2>::new();
    program.plan(arena, &mut |pass| passes.push(pass))?;
    Ok(arena.copy(&passes)?)
}

impl Graph {
    pub fn new() -> Result<Self> {
        Ok(Self {
            nodes: Vec::new(),
            edges: Edges::default(),
            queue: Queue::default(),
            memory: Memory::default(),
            regroup: false,
            is_committing: false,
            formed: Vec::new(),
            former: None,
            groups: try_box(Arena::default())?,
            arena: try_box(Arena::default())?,
        })
    }

    pub fn add_chain(
        &mut self,
        compile: impl for<'a> FnOnce(&'a Arena) -> Result<(Program<'a>, &'a [Entry])>,
    ) -> Result<i64> {
        let arena = lasting(&self.arena);
        let (program, ops) = compile(arena)?;
        let program = &*arena.keep(program)?;
        self.add(Work::Chain(program, ops), plan(program, arena)?, program.inputs(), [program.z].into_iter())
    }

    pub fn add_ragged(&mut self, call: &Call) -> Result<i64> {
        Call { check_only: true, ..*call }.run()?;
        let arena = lasting(&self.arena);
        let keep = |views: &[Option<View>]| {
            arena.try_slice(views.len(), |at| views[at].map(|view| view.to_arena(arena)).transpose())
        };
        let (inputs, outputs, args) = (&*keep(call.inputs)?, &*keep(call.outputs)?, arena.copy(call.args)?);
        let call = arena.keep(Call { operator: call.operator, inputs, outputs, args, arena, check_only: false })?;
        self.add(Work::Ragged(call), &[], inputs.iter().flatten(), outputs.iter().flatten())
    }

    pub fn add_callback(&mut self, callback: Callback) -> Result<i64> {
        self.add(Work::Callback(callback), &[], std::iter::empty(), std::iter::empty())
    }

    /// Reserves all memory first, so that a failure changes nothing that a host can see.
    fn add(
        &mut self,
        work: Work,
        planned: &'static [Pass],
        reads: impl Iterator<Item = &'static View<'static>>,
        writes: impl Iterator<Item = &'static View<'static>>,
    ) -> Result<i64> {
        let id = self.nodes.len();
        ensure!(id < MAX_NODES, NDX_STATUS_BAD_GRAPH, "a graph holds at most {MAX_NODES} nodes");
        let access = self.memory.prepare(reads, writes)?;
        self.nodes.try_reserve(1)?;
        self.queue.reserve(id + 1)?;
        self.edges.add_node(&access.sources)?;
        self.memory.record(id as Id, access);
        self.nodes.push(Node { work, planned, passes: planned, is_skipped: false, has_run: false });
        self.regroup = true;
        Ok(id as i64)
    }

    fn id(&self, name: &str, node: i64) -> Result<Id> {
        let count = self.nodes.len();
        ensure!(
            (0..count as i64).contains(&node),
            NDX_STATUS_BAD_GRAPH,
            "{name} = {node} is not a node of this graph, which has {count}"
        );
        Ok(node as Id)
    }

    pub fn link(&mut self, from: i64, to: i64) -> Result {
        if self.edges.lifting_pays() {
            self.settle_ranks()?;
        }
        let (from, to) = (self.id("from", from)?, self.id("to", to)?);
        // Its work is put off until the end of its group, so the link would not hold in this commit.
        let is_put_off = self.is_committing && self.nodes[from as usize].is_skipped;
        ensure!(!is_put_off, NDX_STATUS_BAD_GRAPH, "node {from} is fused into a later one, so link it between commits");
        self.edges.link(from, to)?;
        self.regroup = true;
        Ok(())
    }

    pub fn unlink(&mut self, from: i64, to: i64) -> Result {
        self.edges.unlink(self.id("from", from)?, self.id("to", to)?)?;
        self.regroup = true;
        Ok(())
    }

    pub fn rank(&mut self, node: i64) -> Result<i64> {
        let node = self.id("node", node)?;
        self.settle_ranks()?;
        Ok(self.edges.rank(node).into())
    }

    #[inline]
    fn settle_ranks(&mut self) -> Result {
        if self.edges.needs_lifting() {
            self.edges.lift()?;
            self.queue.rekey(|node| self.edges.rank(node));
        }
        Ok(())
    }

    pub fn schedule(&mut self, node: i64) -> Result {
        let node = self.id("node", node)?;
        self.queue.push(node, |node| self.edges.rank(node));
        Ok(())
    }

    pub fn schedule_all(&mut self) -> Result {
        (0..self.nodes.len() as Id).for_each(|node| self.queue.push(node, |node| self.edges.rank(node)));
        Ok(())
    }

    pub fn changed(&mut self, array: &View) -> Result {
        self.memory.readers_of(array)?.iter().for_each(|&node| self.queue.push(node, |node| self.edges.rank(node)));
        Ok(())
    }

    pub fn scratch(&mut self, array: &View) -> Result {
        let arena = lasting(&self.arena);
        self.memory.declare_scratch(arena.keep(array.to_arena(arena)?)?)?;
        self.regroup = true;
        Ok(())
    }
}
