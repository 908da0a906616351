//! Lists folders on other cores while the guest is busy with the earlier ones. Listing is mostly waiting for `lstat`.

use std::collections::{HashMap, VecDeque};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread;

use proctor_base::limits::MAX_FILES;
use proctor_base::ports::Listing;

use super::roots::Roots;

/// Fewer folders are listed sooner than a thread starts.
const FOLDERS_PER_THREAD: usize = 16;
const MAX_THREADS: usize = 8;

/// The folders that the guest has announced, and not yet asked for.
pub(super) struct ListAhead {
    folders: HashMap<String, Arc<Folder>>,
    queue: Arc<Queue>,
}

struct Folder {
    path: String,
    /// Set once it has been tried. It holds nothing if that failed, or once the listing has been taken.
    listing: OnceLock<Mutex<Option<Listing>>>,
}

struct Queue {
    roots: Roots,
    waiting: Mutex<VecDeque<Arc<Folder>>>,
    /// The entries listed so far.
    entries: AtomicUsize,
}

impl ListAhead {
    pub(super) fn new(roots: Roots) -> Self {
        let queue = Queue {
            roots,
            waiting: Mutex::default(),
            entries: AtomicUsize::new(0),
        };
        Self {
            folders: HashMap::new(),
            queue: Arc::new(queue),
        }
    }

    pub(super) fn add(&mut self, paths: &[String]) {
        for path in paths.iter().take(MAX_FILES - self.folders.len()) {
            self.folders.entry(path.clone()).or_insert_with(|| {
                let folder = Arc::new(Folder {
                    path: path.clone(),
                    listing: OnceLock::new(),
                });
                lock(&self.queue.waiting).push_back(folder.clone());
                folder
            });
        }
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let threads = cores
            .min(MAX_THREADS)
            .min(1 + paths.len() / FOLDERS_PER_THREAD);
        // Each thread at work holds the queue, and so does this one.
        for _ in Arc::strong_count(&self.queue)..threads {
            let queue = self.queue.clone();
            // If no thread can be started, the guest's own does all the work.
            let _ = thread::Builder::new().spawn(move || while queue.list_next() {});
        }
    }

    /// The whole listing of an announced folder, once.
    pub(super) fn take(&mut self, path: &str) -> Option<Listing> {
        let folder = self.folders.remove(path)?;
        // While another thread has this folder, the next ones are better than waiting.
        while folder.listing.get().is_none() && self.queue.list_next() {}
        lock(self.queue.list(&folder)).take()
    }
}

impl Drop for ListAhead {
    fn drop(&mut self) {
        lock(&self.queue.waiting).clear();
    }
}

impl Queue {
    /// False if no folder is waiting.
    fn list_next(&self) -> bool {
        let next = lock(&self.waiting).pop_front();
        next.inspect(|folder| _ = self.list(folder)).is_some()
    }

    fn list<'a>(&self, folder: &'a Folder) -> &'a Mutex<Option<Listing>> {
        folder.listing.get_or_init(|| {
            let room = MAX_FILES.saturating_sub(self.entries.load(Relaxed));
            let listing = self.roots.list(&folder.path, room).ok();
            let listed = listing.as_ref().map_or(0, |it| it.entries.len());
            self.entries.fetch_add(listed, Relaxed);
            Mutex::new(listing.filter(|it| !it.truncated))
        })
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
