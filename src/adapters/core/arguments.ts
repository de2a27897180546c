// Adapters word their errors as the core does. These checks know nothing of its inner workings.

export {
  badArgument,
  checkChoice,
  checkInteger,
  checkObject,
  checkThreshold,
  describe,
} from '../../validate/arguments.js';
