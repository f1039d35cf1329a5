//! Typed 32-bit indices, and the dense containers that they address.

use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ops::{Index, IndexMut, Range};

use rustc_hash::FxHashMap;

/// A typed index into a [`Table`].
pub trait Entity: Copy {
    fn new(index: usize) -> Self;
    fn index(self) -> usize;
}

/// Declares an [`Entity`]. It stores its index plus one, so that an `Option` of it takes no more room.
macro_rules! entity {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(std::num::NonZeroU32);

        impl $name {
            pub const fn at(index: usize) -> Self {
                Self(std::num::NonZeroU32::MIN.saturating_add(index as u32))
            }
        }

        impl $crate::ir::Entity for $name {
            #[inline]
            fn new(index: usize) -> Self {
                Self::at(index)
            }

            #[inline]
            fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{}({})", stringify!($name), $crate::ir::Entity::index(*self))
            }
        }
    };
}
pub(crate) use entity;

/// As [`Vec::reserve`], which would also copy the room that is not in use. A buffer that was just cleared has only that.
#[inline]
pub fn make_room<T>(items: &mut Vec<T>, more: usize) {
    if items.capacity() - items.len() < more {
        let capacity = (items.len() + more).max(2 * items.capacity());
        let old = std::mem::replace(items, Vec::with_capacity(capacity));
        items.extend(old);
    }
}

/// The vector that hands out the keys of an entity.
#[derive(Clone, Debug)]
pub struct Table<K, V> {
    items: Vec<V>,
    key: PhantomData<K>,
}

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Self { items: Vec::new(), key: PhantomData }
    }
}

impl<K: Entity, V> Table<K, V> {
    #[inline(always)]
    pub fn push(&mut self, item: V) -> K {
        let key = self.next_key();
        self.items.push(item);
        key
    }

    #[inline]
    pub fn next_key(&self) -> K {
        K::new(self.items.len())
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn capacity(&self) -> usize {
        self.items.capacity()
    }

    pub fn reserve(&mut self, more: usize) {
        make_room(&mut self.items, more);
    }

    #[inline]
    pub fn get(&self, key: K) -> Option<&V> {
        self.items.get(key.index())
    }

    /// The keys so far. The iterator does not borrow the table.
    pub fn keys(&self) -> impl DoubleEndedIterator<Item = K> + use<K, V> {
        (0..self.items.len()).map(K::new)
    }

    pub fn iter(&self) -> impl Iterator<Item = (K, &V)> {
        self.keys().zip(&self.items)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.items.iter_mut()
    }

    /// Pushes an item for each next key, until there are `len`.
    pub fn fill_to(&mut self, len: usize, item: impl FnMut(K) -> V) {
        self.items.extend((self.items.len()..len).map(K::new).map(item));
    }

    pub fn clear(&mut self) {
        self.items.clear();
    }
}

impl<K: Entity, V> Index<K> for Table<K, V> {
    type Output = V;

    #[inline]
    fn index(&self, key: K) -> &V {
        &self.items[key.index()]
    }
}

impl<K: Entity, V> IndexMut<K> for Table<K, V> {
    #[inline]
    fn index_mut(&mut self, key: K) -> &mut V {
        &mut self.items[key.index()]
    }
}

/// A fact about each key of some [`Table`]. A key that was never written has the default value.
#[derive(Clone, Debug)]
pub struct SideTable<K, V> {
    items: Vec<V>,
    default: V,
    key: PhantomData<K>,
}

impl<K, V: Default> Default for SideTable<K, V> {
    fn default() -> Self {
        Self { items: Vec::new(), default: V::default(), key: PhantomData }
    }
}

impl<K: Entity, V: Clone> SideTable<K, V> {
    /// Whether nothing was ever written.
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    pub fn clear(&mut self) {
        self.items.clear();
    }

    /// Those that were written, and perhaps some defaults.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.items.iter_mut()
    }

    /// Forgets all facts and makes room for `len` keys.
    pub fn reset(&mut self, len: usize) {
        self.items.clear();
        make_room(&mut self.items, len);
        self.items.resize(len, self.default.clone());
    }

    /// Makes room for `len` keys, and keeps the facts.
    pub fn cover(&mut self, len: usize) {
        if len > self.items.len() {
            self.items.resize(len, self.default.clone());
        }
    }

    #[cold]
    fn grow(&mut self, index: usize) {
        self.items.resize((index + 1).max(self.items.len() * 2).max(32), self.default.clone());
    }
}

impl<K: Entity, V> Index<K> for SideTable<K, V> {
    type Output = V;

    #[inline]
    fn index(&self, key: K) -> &V {
        self.items.get(key.index()).unwrap_or(&self.default)
    }
}

impl<K: Entity, V: Clone> IndexMut<K> for SideTable<K, V> {
    #[inline]
    fn index_mut(&mut self, key: K) -> &mut V {
        if key.index() >= self.items.len() {
            self.grow(key.index());
        }
        &mut self.items[key.index()]
    }
}

/// A run of items in a [`Pool`]. Two lists are equal when they are the same run.
#[derive(Debug)]
pub struct List<T> {
    start: u32,
    len: u32,
    item: PhantomData<T>,
}

impl<T> List<T> {
    pub const EMPTY: Self = Self { start: 0, len: 0, item: PhantomData };

    pub fn len(self) -> usize {
        self.len as usize
    }

    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    /// The first `len` items, or all if there are fewer.
    pub fn take(self, len: usize) -> Self {
        Self { len: len.min(self.len()) as u32, ..self }
    }

    /// All but the first `count` items.
    pub fn skip(self, count: usize) -> Self {
        let count = count.min(self.len()) as u32;
        Self { start: self.start + count, len: self.len - count, ..self }
    }

    #[inline]
    fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len()
    }
}

// Deriving these would demand the same of `T`.
impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for List<T> {}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl<T> PartialEq for List<T> {
    fn eq(&self, other: &Self) -> bool {
        (self.start, self.len) == (other.start, other.len)
    }
}

impl<T> Eq for List<T> {}

impl<T> Hash for List<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(u64::from(self.start) << 32 | u64::from(self.len));
    }
}

/// Many short lists in one vector.
#[derive(Clone, Debug)]
pub struct Pool<T> {
    items: Vec<T>,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self { items: Vec::new() }
    }
}

impl<T: Copy> Pool<T> {
    #[inline]
    pub fn add(&mut self, items: &[T]) -> List<T> {
        let start = self.mark();
        // Most lists are too short to be worth a call to `memcpy`.
        match *items {
            [] | [_] | [_, _] | [_, _, _] => items.iter().for_each(|&item| self.items.push(item)),
            _ => self.items.extend_from_slice(items),
        }
        self.since(start)
    }

    /// A list whose length the compiler knows, so that loops over it unfold.
    #[inline(always)]
    pub fn add_one(&mut self, item: T) -> List<T> {
        let start = self.mark() as u32;
        self.push(item);
        List { start, len: 1, item: PhantomData }
    }

    /// Pushes the items of one of the pool's own lists.
    #[inline]
    pub fn push_again(&mut self, list: List<T>) {
        self.items.extend_from_within(list.range());
    }

    pub fn collect(&mut self, items: impl IntoIterator<Item = T>) -> List<T> {
        let start = self.mark();
        self.items.extend(items);
        self.since(start)
    }

    pub fn reserve(&mut self, more: usize) {
        make_room(&mut self.items, more);
    }

    /// Starts a list that [`Self::push`] fills and [`Self::since`] ends.
    #[inline]
    pub fn mark(&self) -> usize {
        self.items.len()
    }

    #[inline]
    pub fn push(&mut self, item: T) {
        self.items.push(item);
    }

    #[inline]
    pub fn since(&self, mark: usize) -> List<T> {
        List { start: mark as u32, len: (self.items.len() - mark) as u32, item: PhantomData }
    }

    /// Takes back what was pushed since `mark`.
    pub fn truncate(&mut self, mark: usize) {
        self.items.truncate(mark);
    }

    pub fn clear(&mut self) {
        self.items.clear();
    }
}

impl<T> Index<List<T>> for Pool<T> {
    type Output = [T];

    #[inline]
    fn index(&self, list: List<T>) -> &[T] {
        &self.items[list.range()]
    }
}

impl<T> IndexMut<List<T>> for Pool<T> {
    #[inline]
    fn index_mut(&mut self, list: List<T>) -> &mut [T] {
        &mut self.items[list.range()]
    }
}

/// A [`Pool`] in which equal contents are one list, so that lists compare and hash by content.
#[derive(Clone, Debug)]
pub struct InternedPool<T> {
    pool: Pool<T>,
    /// Keyed by the hash of the contents; a collision moves on to the next number.
    lists: FxHashMap<u64, List<T>>,
}

impl<T> Default for InternedPool<T> {
    fn default() -> Self {
        Self { pool: Pool::default(), lists: FxHashMap::default() }
    }
}

impl<T: Copy + Eq + Hash> InternedPool<T> {
    /// Makes room for so many more lists, of so many items in all.
    pub fn reserve(&mut self, lists: usize, items: usize) {
        self.lists.reserve(lists);
        self.pool.reserve(items);
    }

    pub fn intern(&mut self, items: &[T]) -> List<T> {
        if items.is_empty() {
            return List::EMPTY;
        }
        let mut hasher = rustc_hash::FxHasher::default();
        items.hash(&mut hasher);
        let mut key = hasher.finish();
        while let Some(&list) = self.lists.get(&key) {
            if self.pool[list] == *items {
                return list;
            }
            key = key.wrapping_add(1);
        }
        let list = self.pool.add(items);
        self.lists.insert(key, list);
        list
    }
}

impl<T> Index<List<T>> for InternedPool<T> {
    type Output = [T];

    #[inline]
    fn index(&self, list: List<T>) -> &[T] {
        &self.pool[list]
    }
}
