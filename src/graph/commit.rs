//! Commits.

use std::cell::RefCell;

use arrayvec::ArrayVec;

use super::{Callback, Cause, Graph, Id, Work};
use crate::array::Arena;
use crate::engine::{Pass, pool};
use crate::error::Result;
use crate::ragged::Call;

/// Chains with at least this much work look for others of their rank to share the pool with.
const SHARED_WORK: usize = 16 << 10;

impl Graph {
    /// Runs what is due. The graph is not borrowed while a callback runs, so that it can link and schedule.
    pub fn commit(cell: &RefCell<Self>, call_back: impl Fn(Callback) -> Result) -> Result {
        cell.borrow_mut().begin_commit()?;
        let outcome = Self::run_queue(cell, call_back);
        cell.borrow_mut().end_commit();
        outcome
    }

    fn begin_commit(&mut self) -> Result {
        self.form_groups()?;
        self.write_skipped_results()?;
        self.is_committing = true;
        Ok(())
    }

    fn end_commit(&mut self) {
        self.is_committing = false;
        self.queue.end_commit(|node| self.edges.rank(node));
    }

    fn run_queue(cell: &RefCell<Self>, call_back: impl Fn(Callback) -> Result) -> Result {
        loop {
            let Some((node, callback)) = cell.borrow_mut().run_until_callback()? else { return Ok(()) };
            call_back(callback).map_err(|fault| fault.within(format_args!("node {node}")))?;
            cell.borrow_mut().queue_downstream(node);
        }
    }

    fn run_until_callback(&mut self) -> Result<Option<(Id, Callback)>> {
        self.settle_ranks()?;
        while let Some(id) = self.queue.pop_if(|_| true) {
            let node = &mut self.nodes[id as usize];
            node.has_run = true;
            match (&node.work, node.passes) {
                (_, [pass @ Pass::SmallMap(_)]) => pass.run(),
                (Work::Chain(..), [first, ..]) if is_worth_sharing(first) => {
                    self.run_rank(id);
                    continue;
                }
                (Work::Chain(..), passes) => passes.iter().for_each(Pass::run),
                (Work::Ragged(call), _) => run_ragged(id, call)?,
                (Work::Callback(callback), _) => return Ok(Some((id, *callback))),
            }
            self.queue_downstream(id);
        }
        Ok(None)
    }

    #[inline(always)]
    fn queue_downstream(&mut self, node: Id) {
        for edge in self.edges.outgoing(node).iter().filter(|edge| edge.cause != Cause::Order) {
            self.queue.push(edge.node, |node| self.edges.rank(node));
        }
    }

    /// Runs a chain together with those that are next in the queue at its rank. No edge joins them, so they share no
    /// memory that any of them writes.
    #[inline(never)]
    fn run_rank(&mut self, first: Id) {
        let (mut batch, rank) = (ArrayVec::<&[Pass], 64>::new(), self.edges.rank(first));
        let mut next = Some(first);
        while let Some(id) = next {
            self.nodes[id as usize].has_run = true;
            batch.push(self.nodes[id as usize].passes);
            self.queue_downstream(id);
            let shares = |id: Id| {
                self.edges.rank(id) == rank && self.nodes[id as usize].passes.first().is_some_and(is_worth_sharing)
            };
            next = self.queue.pop_if(|id| !batch.is_full() && shares(id));
        }
        let work = batch.iter().map(|passes| passes[0].work()).sum();
        pool::for_each(batch.len(), work, |index| batch[index].iter().for_each(Pass::run));
    }
}

/// Larger passes use the pool by themselves.
#[inline(always)]
fn is_worth_sharing(pass: &Pass) -> bool {
    pass.work() >= SHARED_WORK && pool::threads_for(pass.work()) == 1
}

#[inline(never)]
fn run_ragged(id: Id, call: &Call) -> Result {
    Arena::scoped(|arena| Call { arena, ..*call }.run())
        .map_err(|fault| fault.within(format_args!("node {id} ({})", call.operator.name)))
}
