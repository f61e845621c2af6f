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
        let groups = from_fn(|out| {
            self.formed.iter().try_for_each(|group| {
                let members = from_fn(|out| group.iter().try_for_each(|id| write!(out, " n{id};")));
                writeln!(out, "  subgraph cluster_{} {{ label=\"fused\";{members} }}", group[0])
            })
        });
        try_format(format_args!("digraph ndexec {{\n{nodes}{groups}}}\n\0"))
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
        Ok(())
    }
}
