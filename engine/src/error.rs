//! Why the engine stops.

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The caller set the flag to stop.
    #[error("interrupted")]
    Interrupted,
    /// Another process of the team failed, and has the cause.
    #[error("another process failed")]
    Peer,
    /// The method needs finished values, and the sink keeps none.
    #[error("this method must read back what it has solved")]
    WriteOnly,
    /// A table could not be read, or its header could not be made.
    #[error(transparent)]
    Table(#[from] chomptb_reader::Error),
    /// The caller's own sink or source failed, with an error of its own type.
    #[error(transparent)]
    Storage(Box<dyn std::error::Error + Send + Sync>),
}
