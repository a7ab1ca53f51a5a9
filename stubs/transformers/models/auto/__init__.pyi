from .auto_factory import _BaseAutoModelClass
from .configuration_auto import AutoConfig as AutoConfig

class AutoModel(_BaseAutoModelClass):
    _head, _table = "Model", "MODEL_MAPPING_NAMES"

class AutoModelForCausalLM(_BaseAutoModelClass):
    _head, _table = "ForCausalLM", "MODEL_FOR_CAUSAL_LM_MAPPING_NAMES"

class AutoModelForMaskedLM(_BaseAutoModelClass):
    _head, _table = "ForMaskedLM", "MODEL_FOR_MASKED_LM_MAPPING_NAMES"

class AutoModelForSeq2SeqLM(_BaseAutoModelClass):
    _head, _table = "ForSeq2SeqLM", "MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING_NAMES"

class AutoModelForSequenceClassification(_BaseAutoModelClass):
    _head, _table = "ForSequenceClassification", "MODEL_FOR_SEQUENCE_CLASSIFICATION_MAPPING_NAMES"

class AutoModelForTokenClassification(_BaseAutoModelClass):
    _head, _table = "ForTokenClassification", "MODEL_FOR_TOKEN_CLASSIFICATION_MAPPING_NAMES"

class AutoModelForQuestionAnswering(_BaseAutoModelClass):
    _head, _table = "ForQuestionAnswering", "MODEL_FOR_QUESTION_ANSWERING_MAPPING_NAMES"

class AutoModelForMultipleChoice(_BaseAutoModelClass):
    _head, _table = "ForMultipleChoice", "MODEL_FOR_MULTIPLE_CHOICE_MAPPING_NAMES"

class AutoModelForPreTraining(_BaseAutoModelClass):
    _head, _table = "ForPreTraining", "MODEL_FOR_PRETRAINING_MAPPING_NAMES"

class AutoModelForImageClassification(_BaseAutoModelClass):
    _head, _table = "ForImageClassification", "MODEL_FOR_IMAGE_CLASSIFICATION_MAPPING_NAMES"

class AutoModelForSemanticSegmentation(_BaseAutoModelClass):
    _head, _table = "ForSemanticSegmentation", "MODEL_FOR_SEMANTIC_SEGMENTATION_MAPPING_NAMES"

class AutoModelForAudioClassification(_BaseAutoModelClass):
    _head, _table = "ForAudioClassification", "MODEL_FOR_AUDIO_CLASSIFICATION_MAPPING_NAMES"

class AutoModelForCTC(_BaseAutoModelClass):
    _head, _table = "ForCTC", "MODEL_FOR_CTC_MAPPING_NAMES"

class AutoModelForSpeechSeq2Seq(_BaseAutoModelClass):
    _head, _table = "ForSpeechSeq2Seq", "MODEL_FOR_SPEECH_SEQ_2_SEQ_MAPPING_NAMES"
