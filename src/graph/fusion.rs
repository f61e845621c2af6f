//! Fuses neighbouring chains whose only connection is a scratch array.
//!
//! A group runs as one program in the place of its last node. The others stay in the graph, doing nothing, so that
//! scheduling and ranks are as they would be without fusion.

use super::{Cause, Graph, Id, Work, lasting, plan};
use crate::error::{Result, try_push};

/// Longer groups gain little, and would make forming them quadratic.
const MAX_GROUP: usize = 32;

impl Graph {
    pub(super) fn form_groups(&mut self) -> Result {
        if !(self.regroup && self.memory.has_scratch) {
            return Ok(());
        }
        let skipped = (0..).zip(&self.nodes).filter(|(id, node)| node.fused_into.is_some() && *id < self.committed);
        skipped.map(|(id, _)| id).try_for_each(|id| try_push(&mut self.unwritten, id))?;
        self.nodes.iter_mut().for_each(|node| (node.passes, node.fused_into) = (node.planned, None));
        *self.groups = crate::array::Arena::default();
        let outcome = (0..self.nodes.len() as Id).try_for_each(|first| self.form_group(first));
        self.regroup = outcome.is_err();
        // What a skipped node should have written is not there, and may now be read, unless it was overwritten anyway.
        let (nodes, committed) = (&self.nodes, self.committed);
        let writes = |id: Id| nodes[id as usize].fused_into.is_none();
        self.unwritten.retain(|&id| {
            let Work::Chain(program, _) = nodes[id as usize].work else { return false };
            writes(id) && !self.memory.later_writes(program.z, id).any(|(later, _)| later < committed && writes(later))
        });
        outcome
    }

    fn form_group(&mut self, first: Id) -> Result {
        let (Work::Chain(&(mut program), _), true) = (self.nodes[first as usize].work, self.is_alone(first)) else {
            return Ok(());
        };
        let (mut members, arena) = (arrayvec::ArrayVec::<Id, MAX_GROUP>::from_iter([first]), lasting(&self.groups));
        while !members.is_full() && self.may_be_skipped(&members) {
            let Some(next) = self.only_reader(&members).filter(|&next| self.is_alone(next)) else { break };
            let Work::Chain(reader, _) = self.nodes[next as usize].work else { break };
            let Some(fused) = program.then(reader, arena)? else { break };
            program = fused;
            members.push(next);
        }
        if let [skipped @ .., last] = &members[..]
            && !skipped.is_empty()
        {
            self.nodes[*last as usize].passes = plan(&program, arena)?;
            for (&member, &next) in skipped.iter().zip(&members[1..]) {
                let node = &mut self.nodes[member as usize];
                (node.passes, node.fused_into) = (&[], Some(next));
            }
        }
        Ok(())
    }

    /// Whether the last member's result is scratch, and can be worked out again whenever its reader is due. It cannot
    /// if a node overwrites the member's inputs, other than the one that the member before hands it.
    fn may_be_skipped(&self, members: &[Id]) -> bool {
        let program =
            |id: Id| if let Work::Chain(program, _) = self.nodes[id as usize].work { Some(program) } else { None };
        let [earlier @ .., last] = members else { return false };
        let handed = earlier.last().and_then(|&id| program(id)).map(|program| program.z);
        program(*last).is_some_and(|program| {
            let mut kept_inputs = program.inputs().filter(|input| handed.is_none_or(|handed| !handed.coincides(input)));
            // What is left of a result that is partly overwritten could not be made up for.
            let is_kept_or_lost_whole =
                self.memory.later_writes(program.z, *last).all(|(_, view)| view.covers(program.z));
            self.memory.is_disposable(program.z)
                && is_kept_or_lost_whole
                && !kept_inputs.any(|input| self.memory.is_written_from(input, *last))
        })
    }

    /// Whether a node is in no group yet.
    fn is_alone(&self, id: Id) -> bool {
        let node = &self.nodes[id as usize];
        std::ptr::eq(node.passes, node.planned) && node.fused_into.is_none()
    }

    /// The one node that reads the group's result, if the group's work can be put off until that runs: whatever else
    /// must follow a member has to follow the reader too.
    fn only_reader(&self, members: &[Id]) -> Option<Id> {
        let mut readers = self.edges.outgoing(*members.last()?).iter().filter(|edge| edge.cause == Cause::Data);
        let reader = readers.next().filter(|_| readers.next().is_none())?.node;
        let follows = |node: Id| node == reader || members.contains(&node) || self.edges.joins(reader, node);
        members.iter().flat_map(|&member| self.edges.outgoing(member)).all(|edge| follows(edge.node)).then_some(reader)
    }
}
