//! Reads an encoder's sizes and weights, under the names that the library `transformers` gives them.

use half::{bf16, f16};
use safetensors::{Dtype, SafeTensors};
use serde::Deserialize;

use super::files::{CONFIG, EncoderFiles, WEIGHTS};
use crate::error::Result;
use crate::learn::check_range;
use crate::neural::tensor::{MAX_SIZE, Matrix};

pub(super) const MAX_LAYERS: usize = 64;
/// The values of `model_type` that have BERT's layers. All but the first count positions as RoBERTa does.
const FAMILIES: [&str; 4] = ["bert", "roberta", "xlm-roberta", "camembert"];
const WORDS: &str = "embeddings.word_embeddings.weight";

/// The keys of `config.json`. One that is missing has its default in `BertConfig`.
#[derive(Deserialize)]
#[serde(default)]
pub(super) struct Sizes {
    model_type: String,
    pub(super) hidden_size: usize,
    pub(super) num_hidden_layers: usize,
    pub(super) num_attention_heads: usize,
    pub(super) intermediate_size: usize,
    pub(super) max_position_embeddings: usize,
    pub(super) type_vocab_size: usize,
    pub(super) vocab_size: usize,
    pub(super) layer_norm_eps: f32,
    pad_token_id: Option<usize>,
    hidden_act: String,
    position_embedding_type: Option<String>,
    is_decoder: bool,
}

impl Default for Sizes {
    fn default() -> Self {
        Self {
            model_type: String::new(),
            hidden_size: 768,
            num_hidden_layers: 12,
            num_attention_heads: 12,
            intermediate_size: 3072,
            max_position_embeddings: 512,
            type_vocab_size: 2,
            vocab_size: 30_522,
            layer_norm_eps: 1e-12,
            pad_token_id: None,
            hidden_act: "gelu".to_owned(),
            position_embedding_type: None,
            is_decoder: false,
        }
    }
}

impl Sizes {
    fn read(files: &EncoderFiles) -> Result<Self> {
        let fault = |cause: String| files.fault(CONFIG, cause);
        let sizes: Self =
            serde_json::from_slice(&files.config).map_err(|cause| fault(cause.to_string()))?;
        let positions = sizes.position_embedding_type.as_deref().unwrap_or("absolute");
        for (key, value, known) in [
            ("model_type", &*sizes.model_type, &FAMILIES[..]),
            ("hidden_act", &*sizes.hidden_act, &["gelu", "gelu_new", "gelu_pytorch_tanh"]),
            ("position_embedding_type", positions, &["absolute"]),
            ("is_decoder", &sizes.is_decoder.to_string(), &["false"]),
        ] {
            if !known.contains(&value) {
                return Err(fault(format!(
                    "`{key}` is `{value}`, and must be {}",
                    known.join(" or ")
                )));
            }
        }
        sizes.check().map_err(|cause| fault(cause.to_string()))?;
        if !sizes.hidden_size.is_multiple_of(sizes.num_attention_heads) {
            return Err(fault("the attention heads do not divide `hidden_size`".to_owned()));
        }
        Ok(sizes)
    }

    fn check(&self) -> Result<()> {
        check_range("hidden_size", self.hidden_size, 1..=MAX_SIZE)?;
        check_range("num_hidden_layers", self.num_hidden_layers, 1..=MAX_LAYERS)?;
        check_range("num_attention_heads", self.num_attention_heads, 1..=self.hidden_size)?;
        check_range("intermediate_size", self.intermediate_size, 1..=4 * MAX_SIZE)?;
        check_range("type_vocab_size", self.type_vocab_size, 1..)?;
        check_range("layer_norm_eps", self.layer_norm_eps, f32::MIN_POSITIVE..1.0)?;
        check_range("pad_token_id", self.pad_token_id.unwrap_or(0), 0..self.vocab_size)?;
        let least = self.first_position().saturating_add(8);
        check_range("max_position_embeddings", self.max_position_embeddings, least..)
    }

    /// The row of the position embeddings that the first piece gets.
    pub(super) fn first_position(&self) -> usize {
        if self.model_type == "bert" { 0 } else { self.pad_token_id.unwrap_or(1) + 1 }
    }
}

pub(super) struct Checkpoint<'a> {
    pub(super) sizes: Sizes,
    files: &'a EncoderFiles,
    tensors: SafeTensors<'a>,
    /// What precedes each name, such as `roberta.` in a model that was saved with a task's head.
    prefix: String,
}

impl<'a> Checkpoint<'a> {
    pub(super) fn new(files: &'a EncoderFiles) -> Result<Self> {
        let sizes = Sizes::read(files)?;
        let tensors = SafeTensors::deserialize(&files.weights)
            .map_err(|cause| files.fault(WEIGHTS, format!("it is cut or damaged: {cause}")))?;
        let prefixes = tensors.names().into_iter().filter_map(|name| name.strip_suffix(WORDS));
        let prefix = prefixes.min().unwrap_or_default().to_owned();
        Ok(Self { sizes, files, tensors, prefix })
    }

    /// The values of the tensor `name`, each passed through `convert`.
    fn values<T>(&self, name: &str, shape: &[usize], convert: fn(f32) -> T) -> Result<Vec<T>> {
        let name = format!("{}{name}", self.prefix);
        let fault = |problem: String| self.files.fault(WEIGHTS, format!("{name} {problem}"));
        // The first releases of BERT have other names for the weights of a normalisation.
        let older = name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta");
        let tensor = self.tensors.tensor(&name).or_else(|_| self.tensors.tensor(&older));
        let tensor = tensor.map_err(|_| fault("is missing".to_owned()))?;
        if tensor.shape() != shape {
            let found = tensor.shape();
            return Err(fault(format!(
                "has the shape {found:?}, and {CONFIG} calls for {shape:?}"
            )));
        }
        let mut is_finite = true;
        let mut keep = |value: f32| {
            is_finite &= value.abs() <= f16::MAX.to_f32_const();
            convert(value)
        };
        let (halves, singles) = (tensor.data().as_chunks().0, tensor.data().as_chunks().0);
        let values = match tensor.dtype() {
            Dtype::F32 => singles.iter().map(|&it| keep(f32::from_le_bytes(it))).collect(),
            Dtype::F16 => halves.iter().map(|&it| keep(f16::from_le_bytes(it).into())).collect(),
            Dtype::BF16 => halves.iter().map(|&it| keep(bf16::from_le_bytes(it).into())).collect(),
            other => return Err(fault(format!("holds {other:?}, and not floats"))),
        };
        if is_finite { Ok(values) } else { Err(fault("has a weight out of range".to_owned())) }
    }

    pub(super) fn vector(&self, name: &str, length: usize) -> Result<Vec<f32>> {
        self.values(name, &[length], |value| value)
    }

    pub(super) fn matrix(&self, name: &str, rows: usize, columns: usize) -> Result<Matrix> {
        Ok(Matrix { rows, columns, data: self.values(name, &[rows, columns], |value| value)? })
    }

    /// The embeddings of the pieces, row by row. They are most of a multilingual encoder's weights, so
    /// they are kept in 16 bits.
    pub(super) fn piece_embeddings(&self) -> Result<Vec<bf16>> {
        self.values(WORDS, &[self.sizes.vocab_size, self.sizes.hidden_size], bf16::from_f32)
    }
}
