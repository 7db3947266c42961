//! A problem's fix, as a change of the scenario's files.

use source::TextEdit;

use super::{Lab, Problem};
use crate::File;

impl Lab {
    /// The title of a problem's obvious fix, and all the scenario's files once it is made. The
    /// problem is one that this lab has reported since it was last loaded.
    pub fn fixed(&self, problem: &Problem) -> Option<(String, Vec<File>)> {
        let fix = problem.fix.as_ref()?;
        let (edit, mut files) = (self.text_edit(fix)?, self.input.files.clone());
        let file = files.get_mut(edit.file)?;
        file.text = edit.apply(&file.text)?;
        Some((fix.title.clone(), files))
    }

    /// `None` for a fix of what is only assumed.
    pub(crate) fn text_edit(&self, fix: &source::Fix) -> Option<TextEdit> {
        let texts: Vec<_> = self.input.files.iter().map(|it| it.text.as_str()).collect();
        self.input.sources.edit(fix, &texts)
    }
}
