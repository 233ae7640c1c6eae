//! A client's socket, with a time limit on writing, and a way to close it that loses no answer.

use std::future::poll_fn;
use std::io::{self, IoSlice};
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::time::{Sleep, sleep, timeout};

pub(super) struct Socket {
    stream: TcpStream,
    timeout: Duration,
    /// Runs from the first time that an answer waits for the client until all of it is written. It
    /// is not renewed by progress, or a client could hold an answer by reading a byte at a time.
    deadline: Option<Pin<Box<Sleep>>>,
}

impl Socket {
    pub(super) fn new(stream: TcpStream, timeout: Duration) -> Self {
        // If this fails, answers are only slower.
        let _ = stream.set_nodelay(true);
        Self { stream, timeout, deadline: None }
    }

    /// Discards what the client still sends, and then closes.
    ///
    /// Many clients send their whole body before they read. If the socket closed with a refused body
    /// still arriving, they would see a broken pipe in place of the refusal (RFC 9112, section 9.6).
    pub(super) async fn close(mut self) {
        if self.deadline.is_some() {
            // The client did not read the answer. A reset frees the unsent bytes in the kernel.
            let _ = self.stream.set_zero_linger();
            return;
        }
        let discard = async {
            let mut stream = Pin::new(&mut self.stream);
            poll_fn(|context| stream.as_mut().poll_shutdown(context)).await?;
            let mut bytes = vec![0; 16 << 10];
            loop {
                let mut buffer = ReadBuf::new(&mut bytes);
                poll_fn(|context| stream.as_mut().poll_read(context, &mut buffer)).await?;
                if buffer.filled().is_empty() {
                    return io::Result::Ok(());
                }
            }
        };
        let _ = timeout(self.timeout, discard).await;
    }
}

impl AsyncRead for Socket {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

impl AsyncWrite for Socket {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut self.stream).poll_write_vectored(context, slices);
        if written.is_ready() {
            return written;
        }
        let timeout = self.timeout;
        let deadline = self.deadline.get_or_insert_with(|| Box::pin(sleep(timeout)));
        ready!(deadline.as_mut().poll(context));
        Poll::Ready(Err(io::ErrorKind::TimedOut.into()))
    }

    /// hyper then keeps an answer's own buffer until it is written, and makes no copy of it.
    fn is_write_vectored(&self) -> bool {
        true
    }

    /// hyper flushes once it has written all that it holds.
    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.deadline = None;
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
