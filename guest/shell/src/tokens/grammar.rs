//! Tokens into the tree, through `brush-parser`'s grammar.

use std::sync::Arc;

use brush_parser::{ParserOptions, SourcePosition, SourceSpan, Token, ast};

use super::{Item, bare};
use crate::tree::word::{Atom, assigned_name, is_name};
use crate::{
    Assignment, Body, Chain, Command, Connector, ParseError, Part, Pipeline, Redirect, Result,
    Script, Simple, Word, braces,
};

pub(crate) fn script(items: Vec<Item>) -> Result<Script> {
    let tokens: Vec<Token> = items.iter().enumerate().map(token).collect();
    // In plain `sh` mode the grammar has no `[[`, `((`, `time` or `coproc` of its own to be tricked into.
    let options = ParserOptions {
        sh_mode: true,
        ..ParserOptions::default()
    };
    let program = brush_parser::parse_tokens(&tokens, &options).map_err(|_| ParseError::Syntax)?;
    let mut builder = Builder {
        items: items.into_iter().map(Some).collect(),
    };
    let lists = program
        .complete_commands
        .iter()
        .map(|list| builder.list(list))
        .collect::<Result<Vec<_>>>()?;
    Ok(Script {
        chains: lists.into_iter().flat_map(|script| script.chains).collect(),
    })
}

/// A token's position is the index of its item, which is how a word of the grammar's tree finds its way back.
fn token((index, item): (usize, &Item)) -> Token {
    let position = Arc::new(SourcePosition {
        index,
        line: 0,
        column: 0,
    });
    let span = SourceSpan {
        start: position.clone(),
        end: position,
    };
    let may_be_keyword =
        |text: &String| (is_name(text) && text != "function") || ["{", "}", "!"].contains(&&**text);
    match item {
        Item::Operator(";&" | ";;&") => Token::Operator(";;".into(), span),
        Item::Operator(operator) => Token::Operator((*operator).into(), span),
        Item::Word(atoms) => Token::Word(
            bare(atoms)
                .filter(may_be_keyword)
                .unwrap_or_else(|| "?".into()),
            span,
        ),
        Item::Redirect(_) | Item::Command(_) => Token::Word("?".into(), span),
    }
}

struct Builder {
    items: Vec<Option<Item>>,
}

impl Builder {
    fn take(&mut self, word: &ast::Word) -> Result<Item> {
        word.loc
            .as_ref()
            .and_then(|span| self.items.get_mut(span.start.index)?.take())
            .ok_or(ParseError::Syntax)
    }

    fn atoms(&mut self, word: &ast::Word) -> Result<Vec<Atom>> {
        if let Item::Word(atoms) = self.take(word)? {
            Ok(atoms)
        } else {
            Err(ParseError::Syntax)
        }
    }

    fn list(&mut self, list: &ast::CompoundList) -> Result<Script> {
        let chain = |ast::CompoundListItem(chain, separator): &ast::CompoundListItem| {
            let first = self.pipeline(&chain.first)?;
            let rest = chain.additional.iter().map(|next| match next {
                ast::AndOr::And(pipeline) => Ok((Connector::And, self.pipeline(pipeline)?)),
                ast::AndOr::Or(pipeline) => Ok((Connector::Or, self.pipeline(pipeline)?)),
            });
            let background = matches!(separator, ast::SeparatorOperator::Async);
            Ok(Chain {
                first,
                rest: rest.collect::<Result<_>>()?,
                background,
            })
        };
        Ok(Script {
            chains: list.0.iter().map(chain).collect::<Result<_>>()?,
        })
    }

    fn pipeline(&mut self, pipeline: &ast::Pipeline) -> Result<Pipeline> {
        let commands = pipeline
            .seq
            .iter()
            .map(|command| self.command(command))
            .collect::<Result<Vec<_>>>()?;
        if commands.is_empty() {
            Err(ParseError::Syntax)
        } else {
            Ok(Pipeline {
                negated: pipeline.bang,
                commands,
            })
        }
    }

    fn command(&mut self, command: &ast::Command) -> Result<Command> {
        match command {
            ast::Command::Simple(simple) => self.simple(simple),
            ast::Command::Compound(compound, redirects) => {
                self.compound(compound, redirects.as_ref())
            }
            ast::Command::Function(ast::FunctionDefinition { fname, body }) => {
                let name = bare(&self.atoms(fname)?).ok_or(ParseError::Syntax)?;
                let body = Box::new(self.compound(&body.0, body.1.as_ref())?);
                Ok(Command {
                    body: Body::Function { name, body },
                    redirects: Vec::new(),
                })
            }
            ast::Command::ExtendedTest(..) => Err(ParseError::Syntax),
        }
    }

    fn simple(&mut self, command: &ast::SimpleCommand) -> Result<Command> {
        let mut scanned = Vec::new();
        let mut redirects = Vec::new();
        let name = command
            .word_or_name
            .clone()
            .map(ast::CommandPrefixOrSuffixItem::Word);
        let prefix = command.prefix.iter().flat_map(|prefix| &prefix.0);
        for item in prefix
            .chain(&name)
            .chain(command.suffix.iter().flat_map(|suffix| &suffix.0))
        {
            match item {
                ast::CommandPrefixOrSuffixItem::Word(word) => scanned.push(self.take(word)?),
                ast::CommandPrefixOrSuffixItem::IoRedirect(redirect) => {
                    redirects.push(self.redirect(redirect)?)
                }
                _ => return Err(ParseError::Syntax),
            }
        }
        let alone = scanned.len() == 1;
        let mut simple = Simple::default();
        for item in scanned {
            match item {
                Item::Command(body) if alone => return Ok(Command { body, redirects }),
                Item::Word(atoms) => match assigned_name(&atoms) {
                    Some((name, start)) if simple.words.is_empty() => {
                        simple.assignments.push(assignment(name, start, atoms))
                    }
                    _ => simple.words.extend(braces::expand(atoms)),
                },
                _ => return Err(ParseError::Syntax),
            }
        }
        Ok(Command {
            body: Body::Simple(simple),
            redirects,
        })
    }

    fn redirect(&mut self, redirect: &ast::IoRedirect) -> Result<Redirect> {
        if let ast::IoRedirect::File(None, _, ast::IoFileRedirectTarget::Filename(word)) = redirect
            && let Item::Redirect(redirect) = self.take(word)?
        {
            return Ok(redirect);
        }
        Err(ParseError::Syntax)
    }

    fn compound(
        &mut self,
        command: &ast::CompoundCommand,
        redirects: Option<&ast::RedirectList>,
    ) -> Result<Command> {
        use ast::CompoundCommand as Compound;
        let body = match command {
            Compound::BraceGroup(group) => Body::Group(self.list(&group.list)?),
            Compound::Subshell(subshell) => Body::Subshell(self.list(&subshell.list)?),
            Compound::WhileClause(clause) | Compound::UntilClause(clause) => Body::While {
                condition: self.list(&clause.0)?,
                body: self.list(&clause.1.list)?,
            },
            Compound::ForClause(clause) => self.for_clause(clause)?,
            Compound::IfClause(clause) => self.if_clause(clause)?,
            Compound::CaseClause(clause) => self.case_clause(clause)?,
            _ => return Err(ParseError::Syntax),
        };
        let redirects = redirects
            .iter()
            .flat_map(|list| &list.0)
            .map(|redirect| self.redirect(redirect));
        Ok(Command {
            body,
            redirects: redirects.collect::<Result<_>>()?,
        })
    }

    fn for_clause(&mut self, clause: &ast::ForClauseCommand) -> Result<Body> {
        if !is_name(&clause.variable_name) {
            return Err(ParseError::Syntax);
        }
        let mut values = Vec::new();
        match &clause.values {
            Some(words) => {
                for word in words {
                    values.extend(braces::expand(self.atoms(word)?));
                }
            }
            None => values.push(
                Part::Variable {
                    name: "@".into(),
                    quoted: true,
                }
                .into(),
            ),
        }
        Ok(Body::For {
            variable: clause.variable_name.clone(),
            values,
            body: self.list(&clause.body.list)?,
        })
    }

    fn if_clause(&mut self, clause: &ast::IfClauseCommand) -> Result<Body> {
        let mut branches = vec![(self.list(&clause.condition)?, self.list(&clause.then)?)];
        let mut otherwise = Script::default();
        for branch in clause.elses.iter().flatten() {
            match &branch.condition {
                Some(condition) => branches.push((self.list(condition)?, self.list(&branch.body)?)),
                None => otherwise = self.list(&branch.body)?,
            }
        }
        Ok(Body::If {
            branches,
            otherwise,
        })
    }

    fn case_clause(&mut self, clause: &ast::CaseClauseCommand) -> Result<Body> {
        let words = [&clause.value]
            .into_iter()
            .chain(clause.cases.iter().flat_map(|arm| &arm.patterns));
        let words = words
            .map(|word| Ok(Word::from_atoms(self.atoms(word)?, false)))
            .collect::<Result<_>>()?;
        let arms = clause
            .cases
            .iter()
            .flat_map(|arm| &arm.cmd)
            .map(|list| self.list(list));
        Ok(Body::Case {
            words,
            arms: arms.collect::<Result<_>>()?,
        })
    }
}

fn assignment(name: String, start: usize, mut atoms: Vec<Atom>) -> Assignment {
    let appends = start > name.len() + 1;
    let earlier = appends.then(|| Part::Variable {
        name: name.clone(),
        quoted: true,
    });
    let value = Word::from_atoms(atoms.split_off(start), false);
    Assignment {
        name,
        value: earlier.into_iter().chain(value.parts).collect(),
    }
}
