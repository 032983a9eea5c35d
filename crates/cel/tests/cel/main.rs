mod flux;
mod later_releases;
mod limits;
mod recorded;
mod spec;
mod textproto;
mod widget;
