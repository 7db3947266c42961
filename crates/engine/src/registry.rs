//! Resources by name. A reference holds the name's slot, so it sees updates without a look-up.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use smol_str::SmolStr;

/// The current version of the resource with one name, if there is one.
pub(crate) struct Slot<T> {
    pub name: SmolStr,
    current: RefCell<Option<Rc<T>>>,
    /// A version has been accepted, but does not serve yet.
    pub is_warming: Cell<bool>,
}

impl<T> Slot<T> {
    pub fn get(&self) -> Option<Rc<T>> {
        self.current.borrow().clone()
    }

    /// Returns the version that this one replaces.
    pub fn fill(&self, resource: T) -> Option<Rc<T>> {
        self.set(Some(Rc::new(resource)))
    }

    pub fn set(&self, resource: Option<Rc<T>>) -> Option<Rc<T>> {
        self.is_warming.set(false);
        self.current.replace(resource)
    }
}

pub(crate) struct Registry<T>(RefCell<BTreeMap<SmolStr, Rc<Slot<T>>>>);

impl<T> Default for Registry<T> {
    fn default() -> Self {
        Registry(RefCell::default())
    }
}

impl<T> Registry<T> {
    pub fn slot(&self, name: &str) -> Rc<Slot<T>> {
        let mut slots = self.0.borrow_mut();
        let slot = slots.entry(name.into()).or_insert_with_key(|name| {
            let (name, current) = (name.clone(), RefCell::new(None));
            Rc::new(Slot {
                name,
                current,
                is_warming: Cell::new(false),
            })
        });
        slot.clone()
    }

    pub fn get(&self, name: &str) -> Option<Rc<T>> {
        self.0.borrow().get(name)?.get()
    }
}
