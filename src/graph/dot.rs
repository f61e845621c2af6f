//! A graph as Graphviz text.

use std::fmt::{Formatter, from_fn};

use super::{Cause, Graph, Id, Work};
use crate::error::{Result, try_format};

impl Graph {
    /// Edges that only order nodes are dotted, links are bold, and each fused group is a box. The text ends in a NUL.
    pub fn dot(&mut self) -> Result<String> {
        self.settle_ranks()?;
        if !self.is_committing {
            self.form_groups()?;
        }
        let nodes = from_fn(|out| (0..self.nodes.len() as Id).try_for_each(|id| self.write_node(id, out)));
        try_format(format_args!("digraph ndexec {{\n{nodes}}}\n\0"))
    }

    fn write_node(&self, id: Id, out: &mut Formatter) -> std::fmt::Result {
        let node = &self.nodes[id as usize];
        let label = from_fn(|out| match node.work {
            Work::Chain(_, ops) => {
                (0..).zip(ops).try_for_each(|(at, op)| write!(out, "{}{}", if at == 0 { "" } else { ", " }, op.name()))
            }
            Work::Ragged(call) => out.write_str(call.operator.name),
            Work::Callback(_) => out.write_str("callback"),
        });
        writeln!(out, "  n{id} [label=\"{id}: {label}\\nrank {}\"];", self.edges.rank(id))?;
        for edge in self.edges.outgoing(id) {
            let style = match edge.cause {
                Cause::Data => "",
                Cause::Order => " [style=dotted]",
                Cause::Link => " [style=bold]",
            };
            writeln!(out, "  n{id} -> n{}{style};", edge.node)?;
        }
        let next = |&id: &Id| self.nodes[id as usize].fused_into;
        let is_continued = self.edges.incoming(id).iter().any(|edge| next(&edge.node) == Some(id));
        if node.fused_into.is_some() && !is_continued {
            let members =
                from_fn(|out| std::iter::successors(Some(id), next).try_for_each(|id| write!(out, " n{id};")));
            writeln!(out, "  subgraph cluster_{id} {{ label=\"fused\";{members} }}")?;
        }
        Ok(())
    }
}
