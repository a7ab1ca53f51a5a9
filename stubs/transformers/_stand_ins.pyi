"""Stand-ins where the library is not installed. Names that are only imported never replace its own."""

# ruff: noqa: F401, I001
from .models.auto import AutoConfig as BertConfig
from .models.auto import AutoConfig as RobertaConfig
from .models.auto import AutoConfig as DistilBertConfig
from .models.auto import AutoConfig as GPT2Config
from .models.auto import AutoModel as BertModel
from .models.auto import AutoModel as RobertaModel
from .models.auto import AutoModel as DistilBertModel
from .models.auto import AutoModel as GPT2Model
from .models.auto import AutoModelForCausalLM as GPT2LMHeadModel
from .models.auto import AutoModelForCausalLM as LlamaForCausalLM
from .models.auto import AutoModelForImageClassification as ViTForImageClassification
from .models.auto import AutoModelForMaskedLM as BertForMaskedLM
from .models.auto import AutoModelForSequenceClassification as BertForSequenceClassification
from .models.auto import AutoModelForSequenceClassification as RobertaForSequenceClassification
from .models.auto import AutoModelForSequenceClassification as DistilBertForSequenceClassification
from .models.auto import AutoModelForTokenClassification as BertForTokenClassification
