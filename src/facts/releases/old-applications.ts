export { OLD_APPLICATIONS } from '../../verdicts/releases/old-applications.js';
