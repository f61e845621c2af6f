//! Fuses neighbouring chains whose only connection is a scratch array.
//!
//! A group runs as one program in the place of its last node. The others stay in the graph, doing nothing, so that
//! scheduling and ranks are as they would be without fusion.

use super::{Cause, Graph, Id, Node, Work, lasting, plan};
use crate::array::Arena;
use crate::engine::Program;
use crate::error::{Result, try_push};

/// Longer groups gain little, and would make forming them quadratic.
const MAX_GROUP: usize = 32;

/// The nodes of a group, in order.
pub type Group = arrayvec::ArrayVec<Id, MAX_GROUP>;

impl Graph {
    pub(super) fn form_groups(&mut self) -> Result {
        if !(self.regroup && self.memory.has_scratch) {
            return Ok(());
        }
        self.former.get_or_insert(std::mem::take(&mut self.formed));
        self.nodes.iter_mut().for_each(|node| (node.passes, node.is_skipped) = (node.planned, false));
        *self.groups = Arena::default();
        (0..self.nodes.len() as Id).try_for_each(|first| self.form_group(first))?;
        self.regroup = false;
        Ok(())
    }

    /// Writes what the former groups skipped, where a node may now read it. Each result is computed as its group did,
    /// since the scratch arrays on the way may hold something else by now.
    pub(super) fn write_skipped_results(&mut self) -> Result {
        for group in self.former.iter().flatten() {
            for last in (0..group.len() - 1).filter(|&last| self.is_missed(group[last])) {
                Arena::scoped(|arena| {
                    let mut programs = group[..=last].iter().filter_map(|&id| self.program(id));
                    let mut fused: Program = *programs.next().expect("a group starts with a chain");
                    programs.try_for_each(|next| {
                        fused.then(next, arena).map(|longer| fused = longer.expect("they fused before"))
                    })?;
                    fused.run(arena)
                })?;
            }
        }
        self.former = None;
        Ok(())
    }

    /// Whether a node that was skipped is no longer, and its result would still be in memory.
    fn is_missed(&self, id: Id) -> bool {
        let (node, Some(Program { z, .. })) = (&self.nodes[id as usize], self.program(id)) else { return false };
        let has_overwritten = |later: &Node| match later.work {
            Work::Chain(program, _) => later.has_run && program.z.overlaps(z),
            Work::Ragged(call) => later.has_run && call.outputs.iter().flatten().any(|output| output.overlaps(z)),
            Work::Callback(_) => false,
        };
        let mut successors = self.edges.outgoing(id).iter().map(|edge| &self.nodes[edge.node as usize]);
        node.has_run && !node.is_skipped && !successors.any(has_overwritten)
    }

    fn program(&self, id: Id) -> Option<&'static Program<'static>> {
        if let Work::Chain(program, _) = self.nodes[id as usize].work { Some(program) } else { None }
    }

    fn form_group(&mut self, first: Id) -> Result {
        let Some(&(mut program)) = self.program(first).filter(|_| self.is_alone(first)) else { return Ok(()) };
        let (mut members, arena) = (Group::from_iter([first]), lasting(&self.groups));
        while !members.is_full() && self.may_be_skipped(&members) {
            let Some(next) = self.only_reader(&members).filter(|&next| self.is_alone(next)) else { break };
            let Some(reader) = self.program(next) else { break };
            let Some(fused) = program.then(reader, arena)? else { break };
            program = fused;
            members.push(next);
        }
        if let [skipped @ .., last] = &members[..]
            && !skipped.is_empty()
        {
            let passes = plan(&program, arena)?;
            try_push(&mut self.formed, members.clone())?;
            self.nodes[*last as usize].passes = passes;
            for &member in skipped {
                let node = &mut self.nodes[member as usize];
                (node.passes, node.is_skipped) = (&[], true);
            }
        }
        Ok(())
    }

    /// Whether the last member's result is scratch, and can be worked out again whenever its reader is due. It cannot
    /// if a node overwrites the member's inputs, other than the one that the member before hands it.
    fn may_be_skipped(&self, members: &[Id]) -> bool {
        let [earlier @ .., last] = members else { return false };
        let handed = earlier.last().and_then(|&id| self.program(id)).map(|program| program.z);
        self.program(*last).is_some_and(|program| {
            let mut kept_inputs = program.inputs().filter(|input| handed.is_none_or(|handed| !handed.coincides(input)));
            // What is left of a result that is partly overwritten could not be made up for.
            self.memory.is_disposable(program.z)
                && !self.memory.is_partly_overwritten(program.z, *last)
                && !kept_inputs.any(|input| self.memory.is_written_from(input, *last))
        })
    }

    /// Whether a node is in no group yet.
    fn is_alone(&self, id: Id) -> bool {
        let node = &self.nodes[id as usize];
        std::ptr::eq(node.passes, node.planned) && !node.is_skipped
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
