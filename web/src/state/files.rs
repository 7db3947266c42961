//! Editing, adding and removing files.

use std::rc::Rc;

use xdslab::File;

use super::State;

impl State {
    pub(super) fn edit(&mut self, text: String) {
        // The pinned lines may have moved.
        self.pin = None;
        let (index, old_name) = (self.view.file, self.title().to_owned());
        if let Some(file) = self.change().files.get_mut(index) {
            file.text = text;
        }
        // YAML that is pasted over something unrelated is where "What changed?" starts from.
        let mentions =
            |files: &[File], name: &str| files.iter().any(|file| file.text.contains(name));
        if !mentions(&self.scenario.files, &old_name) && !mentions(&self.opened_files, self.title())
        {
            self.opened_files = Rc::new(self.scenario.files.clone());
        }
    }

    pub(super) fn add_file(&mut self, mut file: File) {
        let files = &mut self.change().files;
        let wished = file.name.clone();
        let (stem, ending) = wished.split_at(wished.rfind('.').unwrap_or(wished.len()));
        for number in 2.. {
            if files.iter().all(|other| other.name != file.name) {
                break;
            }
            file.name = format!("{stem}-{number}{ending}");
        }
        files.push(file);
        self.view.file = files.len() - 1;
        self.pin = None;
    }

    pub(super) fn remove_file(&mut self) {
        let (before, index) = (self.snapshot(), self.view.file);
        if index < before.files.len() {
            let removed = self.change().files.remove(index);
            self.view.file = index.saturating_sub(1);
            self.pin = None;
            self.offer_undo(format!("Removed {}.", removed.name), before);
        }
    }
}
