//! Factors in this process.

use std::pin::pin;
use std::sync::Arc;

use anyhow::Result;
use futures_util::{Stream, TryStreamExt};
use tokio_util::task::AbortOnDropHandle;

use super::input::Job;
use super::lines::Powers;
use super::output::Output;
use crate::engine::{Call, Engine, Error, Number, Targets};

pub async fn print(
    engine: &Arc<Engine>,
    jobs: impl Stream<Item = Result<Job>>,
    powers: Powers,
    output: &mut Output<'_>,
) -> Result<()> {
    let call = engine.caller(None).call(None).waiting_for_queue();
    // Tasks of their own go on while this thread reads and writes.
    let start = |job| {
        let lines = lines(Arc::clone(engine), call.clone(), job, powers);
        let task = AbortOnDropHandle::new(tokio::spawn(lines));
        async { Ok(task.await?) }
    };
    let mut results = pin!(jobs.map_ok(start).try_buffered(engine.config().workers.get() + 1));
    while let Some(result) = results.try_next().await? {
        match result {
            Ok(texts) => texts.iter().try_for_each(|text| output.write(text))?,
            Err(message) => output.fail(message),
        }
    }
    Ok(())
}

async fn lines(
    engine: Arc<Engine>,
    call: Call,
    job: Job,
    powers: Powers,
) -> Result<Vec<Vec<u8>>, String> {
    let texts = match job {
        Job::Words(words) => {
            engine.factor_words(&call, words, move |it| powers.word_lines(it)).await
        }
        Job::Zero => Ok(vec![b"0:\n".to_vec()]),
        Job::Big(number) => big_line(&engine, &call, number, powers).await.map(|line| vec![line]),
        Job::Bad(message) => return Err(message),
    };
    texts.map_err(|error| error.to_string())
}

async fn big_line(
    engine: &Engine,
    call: &Call,
    number: Number,
    powers: Powers,
) -> Result<Vec<u8>, Error> {
    let targets = Targets { big: vec![number], ..Targets::default() };
    let factors =
        engine.factor(call, targets, None, drop).await?.big.pop().ok_or_else(Error::panicked)??;
    // With no budget, nothing is left unfactored.
    if !factors.is_complete() {
        return Err(Error::panicked());
    }
    let primes = factors.parts().iter().map(|part| (part.base.to_string(), part.exponent));
    let mut line = Vec::new();
    powers.push_line(&mut line, &factors.target().to_string(), primes);
    Ok(line)
}
