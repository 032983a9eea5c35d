mod flux;
mod later_releases;
mod limits;
mod recorded;
mod shortcut;
mod spec;
mod textproto;
mod widget;
